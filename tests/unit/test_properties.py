"""Every pass gives valid, equivalent IR. LINOPT_PROGRAMS sets how many programs are tried."""

import os
import random

import pytest
from hypothesis import HealthCheck, given, settings, strategies
from programs.check import check_pipelines, random_program
from programs.scalars import random_scalar_program

PROGRAMS = strategies.randoms(use_true_random=False).map(random_program)


@pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")
@settings(
    max_examples=int(os.environ.get("LINOPT_PROGRAMS", 15)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(PROGRAMS)
def test_every_pass_keeps_what_a_program_computes(program):
    check_pipelines(program)


def test_most_programs_reach_a_comparison():
    checked = [check_pipelines(random_program(random.Random(seed))) for seed in range(10)]
    assert sum(checked) >= 9


def test_scalar_folds_agree_with_the_interpreter():
    checked = [check_pipelines(random_scalar_program(random.Random(seed))) for seed in range(100)]
    assert sum(checked) >= 80
