"""The file that stands for a model, read by a Python that has none of this one's packages."""

import functools
import sys
import threading
from pathlib import Path
from unittest import mock

from in_folder import InFolder

from trainbench.model_file import ModelOption, import_folders

READER = """
import inspect, pathlib, sys, types
file = pathlib.Path(sys.argv[1])
sys.path.insert(0, str(file.parent))
module = sys.modules[file.stem] = types.ModuleType(file.stem)
module.__file__ = str(file)
exec(compile(file.read_bytes(), file, "exec"), vars(module))
print(inspect.signature(module.build), module.build())
"""
WRITER = "from trainbench.model_file import ModelOption; print(ModelOption(model, {}).text)"


class Module:
    def state_dict(self):
        return {}


class ModelFile(InFolder):
    def read(self, file):
        return self.python("-I", "-S", "-c", READER, file, cwd="/")

    def write_and_read(self, code):
        written = self.python("-c", f"{code}\n{WRITER}")
        self.assertEqual(written.stderr, "")
        return self.read(written.stdout.strip())

    def test_a_function_of_main_keeps_its_keys_globals_and_neighbours(self):
        Path("neighbour.py").write_text("width = 7")
        read = self.write_and_read(
            "import neighbour\n"
            "class Net:\n"
            "    depth = 3\n"
            "def model(batch=2): return Net().depth, batch * neighbour.width"
        )
        self.assertEqual(read.stdout, "(batch=2) (3, 14)\n", read.stderr)

    def test_a_function_of_a_package_is_imported_there(self):
        Path("nets").mkdir()
        Path("nets/sizes.py").write_text("width = 7")
        Path("nets/small.py").write_text("from . import sizes\ndef nets(): return sizes.width")
        read = self.write_and_read("from nets.small import nets as model")
        self.assertEqual(read.stdout, "() 7\n", read.stderr)

    def test_a_module_keeps_its_state_and_its_loss(self):
        read = self.write_and_read(
            "class Net(list):\n    state_dict = None\nmodel = Net([1, 2]), {'x': 3}, sum"
        )
        self.assertEqual(read.stdout, "() ([1, 2], {'x': 3}, <built-in function sum>)\n")

    def test_a_traceback_shows_the_line_of_a_cell(self):
        read = self.write_and_read(
            "import linecache\n"
            "cell = 'def model():\\n    return 1 / 0  # é\\n'\n"
            "linecache.cache['/cell.py'] = (len(cell), None, cell.splitlines(True), '/cell.py')\n"
            "exec(compile(cell, '/cell.py', 'exec'))\n"
            "def model(inner=model):\n"
            "    try: inner()\n"
            "    except Exception: return __import__('traceback').format_exc()"
        )
        self.assertIn("return 1 / 0  # é", read.stdout)

    def test_only_byte_code_is_refused_by_another_version_of_python(self):
        with mock.patch.object(sys, "version_info", (3, 1, 0)):
            by_value = ModelOption(lambda: 1, {})
            by_name = ModelOption(sys.getrecursionlimit, {})
        self.assertIn("notebook of Python 3.1,", self.read(by_value.text).stderr)
        self.assertEqual(self.read(by_name.text).returncode, 0)

    def test_no_pytorch_is_carried_into_another_environment(self):
        Path("checkout/torch").mkdir(parents=True)
        Path("checkout/torch/__init__.py").touch()
        installed = [entry for entry in sys.path if entry.startswith(sys.prefix + "/lib")]
        self.assertTrue(installed)
        with mock.patch.object(sys, "path", ["", "checkout", *installed]):
            self.assertEqual(import_folders(), [str(self.folder)])

    def test_names_and_keys(self):
        for model, ending in [
            ("torchvision:resnet18", "torchvision:resnet18"),
            (Path("a/b.py"), "a/b.py"),
            (lambda: 1, "/model.py"),
            (functools.partial(max, 1), "/max.py"),
            ((Module(), 1), "/module.py"),
        ]:
            text = ModelOption(model, {"batch": 2}).text
            self.assertTrue(text.endswith(f"{ending},batch=2"), text)

    def test_a_range_is_a_sweep(self):
        text = ModelOption("net.py", {"batch": range(8, 33, 8), "depth": "1..4"}).text
        self.assertEqual(text, "net.py,batch=8..32+8,depth=1..4")
        self.assertRaisesRegex(ValueError, "empty", ModelOption, "net.py", {"batch": range(0)})

    def test_what_is_no_model_is_refused_and_leaves_nothing(self):
        for model in (Module(), (Module(),), (1, 2), 7):
            self.assertRaisesRegex(TypeError, "expected a function", ModelOption, model, {})
        locked = (Module(), threading.Lock())
        self.assertRaisesRegex(TypeError, "cannot be sent", ModelOption, locked, {})
        self.assertRaisesRegex(ValueError, "comma", ModelOption, max, {"size": "1,batch=2"})
        self.assertEqual(list(self.temporary.iterdir()), [])
