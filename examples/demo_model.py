"""The examples' model: the service that DSH_BASE_URL names, or else a scripted stand-in."""

import os

from dshlite import Client, FakeModel


def demo_model(example, replies):
    """Call it from setUpClass. In your own suite, `self.llm` needs none of this."""
    if os.environ.get("DSH_BASE_URL") or os.environ.get("DSH_OFFLINE"):
        print(f"{example.__name__}: using the model of your DSH_* settings")
        return Client()
    print(f"{example.__name__}: using FakeModel; set DSH_BASE_URL and DSH_MODEL for a real one")
    fake = FakeModel(replies).start()
    example.addClassCleanup(fake.stop)
    return fake.client()
