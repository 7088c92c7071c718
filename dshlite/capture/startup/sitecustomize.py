"""Python runs this as a child of a run starts, since its folder comes first on PYTHONPATH.

It runs the user's own `sitecustomize`, and loads dshlite without putting anything else on the path.
Any version of Python may read it, so it keeps to old syntax.
"""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
_package = os.path.dirname(os.path.dirname(_here))
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _here]

_this_module = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this_module)
    if tuple(sys.version_info) < (3, 9):
        import binascii
        import pickle
        import socket

        _port, _secret = os.environ.get("DSHLITE_PARENT", "0 0").split()[:2]
        _line = socket.socket()
        if _line.connect_ex(("127.0.0.1", int(_port))) == 0:
            _line.sendall(binascii.unhexlify(_secret[:32]) + pickle.dumps(sys.version[:6], 2))
            while _line.recv(64):  # until the parent has taken note
                pass
        _line.close()
    elif "dshlite" not in sys.modules:
        from importlib.machinery import PathFinder
        from importlib.util import module_from_spec

        _spec = PathFinder.find_spec("dshlite", [os.path.dirname(_package)])
        assert _spec and _spec.loader
        sys.modules["dshlite"] = module_from_spec(_spec)
        _spec.loader.exec_module(sys.modules["dshlite"])
