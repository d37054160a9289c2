"""gine-flow: a GNN with structural encodings into an autoregressive flow."""

from dataclasses import dataclass
from typing import Literal

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import nn

from netsbi.graphs.sequence import Graphs
from netsbi.neural.config import TrainingConfig
from netsbi.neural.encoded_stream import EncodedStream
from netsbi.neural.encoders import ResidualMLP
from netsbi.neural.gine import GINE
from netsbi.neural.graph_method import GraphMethod


@dataclass
class GineFlow(GraphMethod):
    """GINEConv layers on random-walk and common-neighbor encodings, into a flow."""

    name = "gine-flow"
    cost = 270.0
    head: Literal["mixture", "flow"] = "flow"
    redraw: bool = True
    depth: NonNegativeInt = 4
    width: PositiveInt = 32
    walk_length: PositiveInt = 16

    def get_training_defaults(self, example_count: int) -> TrainingConfig:
        return TrainingConfig(batch_size=8 if example_count < 20_000 else 64, learning_rate=2e-3)

    def create_stream(self, graphs: Graphs, device: torch.device) -> EncodedStream:
        return EncodedStream(graphs, device, self.walk_length)

    def encoder(self) -> nn.Module:
        gine = GINE(self.depth, self.width, self.walk_length)
        return nn.Sequential(gine, ResidualMLP(gine.output_width))
