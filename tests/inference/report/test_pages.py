"""The report of `infer` in a browser."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import networkx as nx
import pytest

import netsbi

XSS_FILENAME = "<img src=x onerror=\"document.title='ran'\">.csv"
HOST_PAGE = """<iframe src="out/report.html"></iframe><script>onload = () => {
const page = frames[0].document, images = [...page.images];
document.body.textContent = JSON.stringify([page.title, page.querySelector("h1 + *").id,
    images.length, images.every(image => image.naturalWidth > 300)]); }</script>"""
BROWSER_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--allow-file-access-from-files",
    "--dump-dom",
]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_report_renders_and_names_stay_text(tmp_path):
    nx.write_edgelist(nx.karate_club_graph(), XSS_FILENAME, delimiter=",", data=False)
    netsbi.infer(XSS_FILENAME, method="rejection-abc", simulations=500, rounds=1, out="out")
    Path("host.html").write_text(HOST_PAGE)
    flags = [*BROWSER_FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    dom = subprocess.check_output(
        ["chromium", *flags, (tmp_path / "host.html").as_uri()], text=True, timeout=120
    )
    title, first_section, image_count, are_images_loaded = json.loads(
        re.search("<body>(.*)</body>", dom)[1]
    )
    assert title.startswith("How &lt;img src=x onerror")
    assert (first_section, image_count, are_images_loaded) == ("verdict", 8, True)
