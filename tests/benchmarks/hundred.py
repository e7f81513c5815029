"""The pytest suite of suites.py. The benchmark whose number is in $SLOWER does 5% more."""

import os
import random
import time

import numpy
import pytest


def amount(number, usual):
    return usual + usual // 20 * (os.environ.get("SLOWER") == str(number))


@pytest.mark.parametrize("number", range(50))
def test_arithmetic(benchmark, number):
    benchmark(lambda count: sum(at * at % 7 for at in range(count)), amount(number, 200 * (1 + number)))


@pytest.mark.parametrize("number", range(50, 70))
def test_sorting(benchmark, number):
    given = [random.Random(at).random() for at in range(20 * number)]
    benchmark(lambda count: [sorted(given)[0] for _ in range(count)], amount(number, 20))


@pytest.mark.parametrize("number", range(70, 90))
def test_streaming(benchmark, number):
    benchmark(numpy.ones(amount(number, 250_000 * (number - 69))).sum)


@pytest.mark.parametrize("number", range(90, 100))
def test_waiting(benchmark, number):
    benchmark(time.sleep, amount(number, 1000 * (number - 87)) / 1e6)
