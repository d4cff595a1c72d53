from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from traitscope.caching import cached_property


def test_two_instances_compute_a_property_at_once_and_keep_it():
    both = Barrier(2, timeout=30)

    class Slow:
        @cached_property
        def place(self):
            return both.wait()

    pair = Slow(), Slow()
    with ThreadPoolExecutor(2) as pool:
        places = list(pool.map(lambda one: one.place, pair))
    assert sorted(places) == [0, 1]
    assert [one.place for one in pair] == places
