import asyncio
import random
import time

import pytest

from deepcritical.errors import BudgetExceeded, ModelError
from deepcritical.manager.budget import Allowance
from deepcritical.models import BudgetStatus
from deepcritical.settings import Settings


async def call(allowance, most, cost, *, closing=False, price=0.0, seconds=0.0):
    async with allowance.reserve(most, most * price, closing=closing):
        await asyncio.sleep(seconds)
        allowance.spend(cost, cost * price)


@pytest.mark.parametrize("seed", range(5))
async def test_concurrent_calls_cannot_overrun(seed):
    draw = random.Random(seed)
    allowance = Allowance(Settings(max_tokens=10_000))
    calls = [call(allowance, 900, draw.randint(500, 900), seconds=draw.random() / 500) for _ in range(60)]
    results = await asyncio.gather(*calls, return_exceptions=True)
    assert any(isinstance(result, BudgetExceeded) for result in results)
    assert 8_500 - 900 < allowance.status(0).tokens_used <= 8_500


async def test_a_call_waits_for_those_in_flight():
    allowance = Allowance(Settings(max_tokens=1_000))
    await asyncio.gather(*(call(allowance, 600, 10, seconds=0.001) for _ in range(10)))
    assert allowance.status(0).tokens_used == 100


async def test_a_share_is_kept_for_the_report():
    allowance = Allowance(Settings(max_tokens=1_000))
    await call(allowance, 850, 850)
    with pytest.raises(BudgetExceeded, match="max_tokens"):
        allowance.check()
    with pytest.raises(BudgetExceeded):
        await call(allowance, 100, 100)
    await call(allowance, 150, 150, closing=True)
    with pytest.raises(BudgetExceeded):
        await call(allowance, 1, 1, closing=True)


async def test_dollars_are_limited_too():
    allowance = Allowance(Settings(max_dollars=1))
    await call(allowance, 800, 800, price=0.001)
    with pytest.raises(BudgetExceeded, match="max_dollars"):
        await call(allowance, 100, 100, price=0.001)
    allowance.check()
    allowance.spend(0, 0.06)
    with pytest.raises(BudgetExceeded, match="max_dollars"):
        allowance.check()


async def test_a_dollar_limit_needs_a_price():
    with pytest.raises(ModelError, match="prices"):
        async with Allowance(Settings(max_dollars=1)).reserve(10, None):
            pass


def test_one_unknown_price_makes_the_total_unknown():
    allowance = Allowance(Settings())
    allowance.spend(5, None)
    allowance.spend(5, 1.0)
    assert (allowance.status(0).tokens_used, allowance.status(0).dollars_used) == (10, None)


async def test_a_cancelled_call_releases_its_hold():
    allowance = Allowance(Settings(max_tokens=1_000))
    slow = asyncio.create_task(call(allowance, 800, 800, seconds=60))
    await asyncio.sleep(0)
    waiting = asyncio.create_task(call(allowance, 800, 5))
    await asyncio.sleep(0)
    slow.cancel()
    await waiting
    assert allowance.status(0).tokens_used == 5


async def test_time_cuts_a_call_short_and_leaves_some_for_the_report():
    allowance = Allowance(Settings(max_seconds=100), BudgetStatus(time_elapsed_seconds=84.95))
    with pytest.raises(BudgetExceeded, match="max_seconds"):
        await call(allowance, 1, 1, seconds=60)
    await call(allowance, 1, 1, closing=True)
    assert allowance.seconds_left() == 0 < allowance.seconds_left(closing=True)


async def test_a_calls_own_timeout_is_not_the_budgets():
    with pytest.raises(TimeoutError):
        async with Allowance(Settings()).reserve(1, 0.0):
            raise TimeoutError


def test_the_clock_stops_while_paused():
    allowance = Allowance(Settings(), BudgetStatus(time_elapsed_seconds=7, tokens_used=3))
    with allowance.paused():
        before = allowance.status(2)
        with allowance.paused():
            time.sleep(0.02)
        assert allowance.status(2) == before
    time.sleep(0.02)
    assert allowance.status(2).time_elapsed_seconds > before.time_elapsed_seconds >= 7
    assert (before.tokens_used, before.iterations, before.iterations_limit) == (3, 2, 15)
