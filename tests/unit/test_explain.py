"""`--explain` and `--view-op-graph`."""

import json
import re
from pathlib import Path

import pytest

import linopt

EXAMPLE = Path(__file__).parents[2] / "examples" / "layernorm.mlir"
FUSION_FLAGS = [
    "--linalg-fuse-elementwise",
    "--linalg-fuse-elementwise-ops",
    "--linalg-optimize",
    "--test-linalg-elementwise-fusion-patterns=fuse-generic-ops",
]


def matmul_chain(length):
    lines = ["!t = tensor<4x4xf32>", "func.func @f(%v0: !t, %w: !t) -> !t {"]
    lines += [
        f"%v{n + 1} = linalg.matmul ins(%v{n}, %w : !t, !t) outs(%w : !t) -> !t"
        for n in range(length)
    ]
    return "\n".join([*lines, f"return %v{length} : !t", "}"])


@pytest.mark.parametrize("flag", FUSION_FLAGS)
def test_every_fusion_flag_is_explained_without_changing_its_output(cli, flag):
    explained = cli(EXAMPLE, flag, "--explain=json")
    assert explained.out == cli(EXAMPLE, flag).out
    report = json.loads(explained.err)
    assert report["pass"] == flag[2:].partition("=")[0]
    assert report["before"]["kernels"] == 9
    assert report["after"]["kernels"] == len(re.findall(r"= linalg\.", explained.out))
    assert report["after"]["bytes"] < report["before"]["bytes"]
    assert not any("nothing prevents" in group["reason"] for group in report["unfused"])


def test_a_pair_has_its_reason_and_both_source_lines():
    report = linopt.parse_file(EXAMPLE).explain()
    [(producer, consumer)] = report.unfused[
        "the producer's math.rsqrt would be recomputed under a broadcast"
    ]
    lines = EXAMPLE.read_text().splitlines()
    names = [lines[int(x["location"].split(":")[-2]) - 1].split()[0] for x in (producer, consumer)]
    assert names == ["%inverse", "%y"]


def test_repeats_are_grouped_in_text_and_listed_in_json(cli):
    text = cli("--linalg-optimize", "--explain", stdin=matmul_chain(41)).err
    assert "40 pairs: the producer is a linalg.matmul, which stays named" in text
    assert "and 37 more" in text
    assert len(text.splitlines()) < 20
    report = json.loads(cli("--explain=json", stdin=matmul_chain(41)).err)
    assert [len(group["pairs"]) for group in report["unfused"]] == [40]


def test_the_totals_follow_the_cost_model():
    report = linopt.parse(matmul_chain(1)).explain()
    assert report.after == {"kernels": 1, "bytes": 2 * 64, "work": 2 * 4**3}


def test_each_part_of_a_split_file_gets_a_line_of_json(cli):
    parts = "\n// -----\n".join([matmul_chain(1), matmul_chain(2)])
    lines = cli("--split-input-file", "--explain=json", stdin=parts).err.splitlines()
    assert [json.loads(line)["after"]["kernels"] for line in lines] == [1, 2]


def test_the_graph_shows_the_ir_at_its_place_in_the_pipeline(cli):
    graphs = cli(EXAMPLE, "--view-op-graph", "--linalg-optimize", "--view-op-graph").err
    _, before, after = graphs.split("digraph")
    assert (before.count("fillcolor"), after.count("fillcolor")) == (9, 4)
    assert 'label="64x128xf32"' in after
    assert "math.rsqrt would be recomputed" in after.replace("\\n", " ")


def test_the_graph_takes_its_reasons_from_the_last_fusion_pass(cli):
    graph = cli(EXAMPLE, "--linalg-fuse-elementwise", "--view-op-graph").err
    assert "try --linalg-optimize" in re.sub(r"(?<!-)\\n", " ", graph).replace("\\n", "")


def test_names_are_escaped_in_the_graph():
    graph = linopt.parse(r'func.func @"a\22b\\N\0A&lt;"() { return }').op_graph()
    assert r'label="@a\"b\\N &amp;lt;";' in graph


def test_an_unknown_policy_is_an_error(cli):
    outcome = cli(EXAMPLE, "--view-op-graph=policy=linalg-optimise")
    assert outcome.status == 1
    assert "not a fusion pass" in outcome.err
