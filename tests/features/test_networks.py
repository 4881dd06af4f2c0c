import numpy as np
import pytest
import timm
import torch
from PIL import Image

from rushes.errors import InvalidArgumentError
from rushes.features.backbone import Backbone
from rushes.features.devices import Device
from rushes.features.networks import FineTunedNetwork, NetworkFeatures
from tests.footage import scene

pytestmark = pytest.mark.slow

NETWORK = "timm/resnet18.a1_in1k"


def test_a_network_gives_what_timm_itself_does():
    pictures = [Image.fromarray(scene(name, 1)[0]) for name in ("bunny", "car")]
    model = timm.create_model(f"hf-hub:{NETWORK}", pretrained=True).eval()
    config = timm.data.resolve_model_data_config(model) | {"crop_pct": 1, "crop_mode": "squash"}
    with torch.inference_mode():
        pixels = torch.stack([timm.data.create_transform(**config)(picture) for picture in pictures])
        classes, pooled = model(pixels).softmax(1), model.global_pool(model.forward_features(pixels))
    features = NetworkFeatures(NETWORK, device=Device.CPU)
    np.testing.assert_allclose(features.predict_proba(pictures), classes, atol=1e-4)
    np.testing.assert_allclose(features.transform(pictures), pooled / pooled.norm(dim=1, keepdim=True), atol=1e-4)


def test_fine_tuning_moves_only_the_upper_layers_and_learns_what_the_last_alone_cannot():
    upright = [picture for name in ("bunny", "car", "street") for picture in scene(name, 40)[:1]]
    pictures, Y = [*upright, *(picture[:, ::-1] for picture in upright)], np.repeat([[0.0], [1.0]], 3, axis=0)
    probe, tuned = (FineTunedNetwork(NETWORK, epochs=epochs, rate=1e-3).fit(pictures, Y) for epochs in (0, 3))

    def gap(network):
        features = network.transform(pictures)
        return np.linalg.norm(features[3:].mean(axis=0) - features[:3].mean(axis=0))

    assert gap(tuned) > 1.5 * gap(probe)
    assert tuned.predict_proba(pictures)[3:].min() > tuned.predict_proba(pictures)[:3].max()
    moved = {name.split(".")[0] for name, value in tuned.weights_.items() if (value != probe.weights_[name]).any()}
    assert moved == {"layer4"}


def test_what_is_not_a_timm_network_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(InvalidArgumentError, match="is not a timm network"):
        Backbone(str(tmp_path), Device.CPU)


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=[pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]
        ),
    ],
)
def test_a_network_in_a_folder_runs_and_is_tuned_on_each_device(tmp_path, device):
    torch.manual_seed(0)
    model, pictures = timm.create_model("test_convnext").eval(), [*scene("car", 3), *scene("street", 3)]
    timm.models._hub.save_for_hf(model, tmp_path, safe_serialization=True)
    with torch.inference_mode():
        expected = model(Backbone(str(tmp_path), "cpu").pixels(pictures, range(6))).softmax(1)
    np.testing.assert_allclose(
        NetworkFeatures(str(tmp_path), device=device).predict_proba(pictures), expected, rtol=0.02
    )
    tuned = FineTunedNetwork(str(tmp_path), epochs=1, device=device).fit(pictures, [0, 0, 0, 1, 1, 1])
    assert tuned.held_out_[3:].min() > tuned.held_out_[:3].max()
