import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torchvision.transforms.functional import normalize
from transformers import Dinov2Config, Dinov2Model

from placewise_core.errors import PlacewiseError
from placewise_core.images import network_input, resized
from placewise_core.inference.devices import resolve_device
from placewise_core.inference.heads import COARSE, PICTURE
from placewise_core.inference.identity import LOCAL_BLOCK, WEIGHTS, input_sizes, trunk_of
from placewise_core.inference.network import Network
from placewise_core.inference.perception import Perception
from placewise_core.inference.trunk import Trunk, to_float_rgb
from placewise_core.inference.weights import locate_weights
from pole_nbv_planner.detection.detector import PoleDetector
from wbn_place_categorizer.categorizer import Categorizer

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def relative_error(result, reference):
    return np.linalg.norm(np.asarray(result) - np.asarray(reference)) / np.linalg.norm(reference)


@torch.no_grad()
def test_the_trunk_equals_the_published_model(day):
    ours = Trunk()(to_float_rgb(torch.from_numpy(network_input(day[0].image))[None]))
    config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = Dinov2Model.from_pretrained(locate_weights().parent, config=config, dtype=torch.float32)
    standardized = normalize(ours.image, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
    theirs = model(torch.nn.functional.avg_pool2d(standardized, 2), output_hidden_states=True)
    local = torch.nn.functional.layer_norm(theirs.hidden_states[LOCAL_BLOCK], [384])
    assert relative_error(ours.summary, theirs.pooler_output) < 0.01
    assert relative_error(ours.scene.flatten(2).mT, theirs.last_hidden_state[:, 1:]) < 0.01
    assert relative_error(ours.local.flatten(2).mT, local[:, 1:]) < 0.01


@pytest.mark.parametrize(
    ("device", "precision", "preset", "tolerance"),
    [
        ("cpu", "f32", "default", 0.01),
        ("cpu", "bf16", "default", 0.08),
        ("cpu", "int8", "default", 0.15),
        ("cpu", "f32", "fast", 0.01),
        ("cpu", "bf16", "fast", 0.1),
        pytest.param("cuda", None, "default", 0.02, marks=needs_gpu),
        pytest.param("cuda", None, "fast", 0.02, marks=needs_gpu),
    ],
)
def test_each_runtime_equals_plain_torch(day, dusk, device, precision, preset, tolerance):
    heads = [] if preset == "fast" else [Categorizer().head, PoleDetector().head]
    perception, plain = Perception(heads, device, 0, precision, preset), Network(heads, trunk_of(preset))
    sizes = input_sizes(trunk_of(preset), bool(heads))
    images = [day[0].image, dusk[90].image]
    # All results are taken first: a later frame must not overwrite an earlier one's.
    for image, results in zip(images, [perception(image) for image in images], strict=True):
        picture = results.pop(PICTURE)
        assert (picture == network_input(image, size=picture.shape[1::-1])).all()
        del results[COARSE]
        references = plain(*(torch.from_numpy(each)[None] for each in resized(picture, sizes)))
        for result, reference in zip(results.values(), references, strict=True):
            assert relative_error(result, reference[0]) < tolerance


def test_the_integer_path_holds_with_avx2_alone():
    """Its kernels are others, which can saturate. oneDNN reads the limit once, so it takes a new process."""
    test = f"{__file__}::test_each_runtime_equals_plain_torch"
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-m", "pytest", "-q", test, "-k", "int8"], env=limited, check=True)


def test_a_warm_start_needs_neither_torch_nor_telemetry():
    Perception(device="cpu")
    program = """if True:
        import sys
        from placewise_core.inference.perception import Perception
        Perception(device="cpu")
        print([name for name in ("torch", "openvino", "openvino_telemetry") if sys.modules.get(name)])
    """
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "['openvino']"


def test_other_weights_are_refused(tmp_path, monkeypatch):
    save_file({"weight": torch.ones(3)}, tmp_path / "model.safetensors")
    monkeypatch.setenv(WEIGHTS.folder_variable, str(tmp_path))
    with pytest.raises(PlacewiseError, match="does not hold the weights"):
        Trunk()


def test_devices():
    assert resolve_device("auto") == ("cuda:0" if torch.cuda.is_available() else "cpu")
    for absent in ("cuda:99", "gpu"):
        with pytest.raises(PlacewiseError, match=absent):
            resolve_device(absent)
