"""Applying the options for direction, node attributes and time to the models of a run."""

from collections.abc import Collection, Sequence

from netsbi._utils.logging import log_message
from netsbi.inference.problem import ModelOrSpec, get_observed_columns, resolve_model_or_spec
from netsbi.protocols import Model
from netsbi.readers.network import Network
from netsbi.simulators.column_models import (
    add_mechanisms,
    get_mixture,
    list_attribute_names,
    list_column_mechanisms,
    select_unlisted_mechanisms,
)
from netsbi.simulators.engine.mechanism import Mechanism


def list_network_mechanisms(network: Network) -> list[Mechanism]:
    """Return the mechanisms that the options with which `network` was read give."""
    return list_column_mechanisms(
        get_observed_columns(network), network.homophily, network.attractiveness
    )


def prepare_models(network: Network, models: Sequence[ModelOrSpec]) -> tuple[Network, list[Model]]:
    """Add the mechanisms of the network's options to each mixture among `models`.

    Returns:
        The network, with every attribute that a mechanism reads, and the models. All models are
        therefore observed with the same columns.

    Raises:
        InputError: A model is unknown, or reads an attribute that the network lacks.
    """
    resolved_models = [resolve_model_or_spec(model) for model in models]
    mechanisms = select_unlisted_mechanisms(list_network_mechanisms(network), resolved_models)
    names = ", ".join(mechanism.name for mechanism in mechanisms)
    for model in resolved_models if mechanisms else ():
        if get_mixture(model):
            log_message(f"The model {model.name} gains these mechanisms: {names}.")
        else:
            log_message(f"The model {model.name} is not a mixture, so it does not gain {names}.")
    note_count = len(network.notes)
    network = network.load_attributes(list_attribute_names(resolved_models))
    for note in network.notes[note_count:]:
        log_message(f"A model reads a further attribute. {note}")
    return network, [add_mechanisms(model, mechanisms) for model in resolved_models]


def restore_added_mechanisms(
    model: ModelOrSpec, network: Network, parameter_names: Collection[str]
) -> Model:
    """Return `model` with the mechanisms that it gained in a run that had `parameter_names`."""
    resolved_model = resolve_model_or_spec(model)
    mechanisms = [
        mechanism
        for mechanism in select_unlisted_mechanisms(
            list_network_mechanisms(network), [resolved_model]
        )
        if set(add_mechanisms(resolved_model, [mechanism]).prior.names) <= set(parameter_names)
    ]
    return add_mechanisms(resolved_model, mechanisms)
