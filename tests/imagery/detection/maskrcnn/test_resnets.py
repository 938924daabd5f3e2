"""Each layout of weights must compute here what it computes at home."""

import pickle
import re
from pathlib import Path

import pytest
import safetensors.torch
import torch
import torchvision
from detectron2.modeling import build_model
from torch.testing import assert_close

from benchmarks.plain_detect import stock_config
from core.errors import EavesError
from imagery.detection.maskrcnn import tensors
from imagery.detection.maskrcnn.resnets import from_resnet
from imagery.rasters.bands import RGB

IMAGE = torch.rand(1, 4, 32, 32, generator=torch.Generator().manual_seed(0))


@pytest.fixture(scope="module")
def resnet():
    torch.manual_seed(0)
    network = torchvision.models.resnet18()
    network(torch.rand(2, 3, 64, 64))  # moves the batch statistics off their start
    return network.eval()


def last_stage(network, image):
    seen = []
    network.backbone.bottom_up.register_forward_hook(lambda *call: seen.append(call[2]["res5"]))
    network.eval().backbone(image)
    return seen[0]


@pytest.mark.parametrize(
    ("name", "prefix", "bands"),
    [
        ("imagenet.pth", "", RGB),
        ("coco.pth", "backbone.body.", RGB),
        ("hub.safetensors", "model.backbone.conv_encoder.model.", (*RGB, "nir")),
    ],
)
def test_a_torch_resnet_sees_the_same(resnet, tmp_path, monkeypatch, name, prefix, bands):
    state = {prefix + key: value for key, value in resnet.state_dict().items()}
    source = tmp_path / name
    if name.startswith("hub"):
        safetensors.torch.save_file(state, source)
        monkeypatch.setattr(tensors, "hf_hub_download", lambda *_: tmp_path / name)
        source = "someone/detr-resnet-18"
    else:
        torch.save({"model": state, "epoch": 3} if prefix else state, source)
    normalise = torchvision.transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    wanted = torch.nn.Sequential(*list(resnet.children())[:-2])(normalise(IMAGE[:, :3]))
    network = from_resnet(str(source), "slim", bands)
    assert_close(last_stage(network, IMAGE[:, : len(bands)]), wanted, atol=1e-4, rtol=1e-4)


def test_a_detectron2_model_gives_its_pyramid_and_heads_too(tmp_path):
    config = stock_config()
    config.MODEL.DEVICE = "cpu"
    coco = build_model(config)
    arrays = {name: value.numpy() for name, value in coco.state_dict().items()}
    (path := tmp_path / "model_final.pkl").write_bytes(
        pickle.dumps({"model": arrays, "__author__": "Detectron2 Model Zoo"})
    )
    network = from_resnet(str(path), "paper", RGB)
    wanted = coco.backbone(IMAGE[:, :3].flip(1) * 255 - coco.pixel_mean)["p2"]
    assert_close(
        network.backbone(IMAGE[:, :3])["p2"], wanted, atol=wanted.std().item() / 1e3, rtol=0
    )
    assert network.roi_heads.mask_head.deconv.weight.equal(coco.roi_heads.mask_head.deconv.weight)
    assert network.design.depth == 50


def test_caffe2_names_are_understood(resnet, tmp_path):
    def caffe2(name):
        name = re.sub(r"layer(\d)\.(\d)\.", lambda m: f"res{int(m[1]) + 1}_{m[2]}_", name)
        for pattern, new in {
            r"_conv(\d)": lambda m: f"_branch2{' ab'[int(m[1])]}",
            r"_bn(\d)": lambda m: f"_branch2{' ab'[int(m[1])]}_bn",
            "downsample.0": "branch1",
            "downsample.1": "branch1_bn",
            "^bn1": "res_conv1_bn",
            r"bn\.weight": "bn_s",
            r"\.weight": "_w",
            r"\.bias": "_b",
        }.items():
            name = re.sub(pattern, new, name)
        return name

    arrays = {caffe2(name): value.detach().numpy() for name, value in resnet.named_parameters()}
    (path := tmp_path / "R-18.pkl").write_bytes(pickle.dumps(arrays, protocol=2))
    network = from_resnet(str(path), "slim", RGB)
    assert network.design.stride_in_1x1
    assert network.backbone.bottom_up.res5[1].conv2.weight.equal(resnet.layer4[1].conv2.weight)


@pytest.mark.parametrize("name", ["weights.pkl", "weights.pth"])
def test_pickled_code_is_not_run(tmp_path, name):
    class Code:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with (tmp_path / name).open("wb") as file:
        (pickle.dump if name.endswith("pkl") else torch.save)({"model": Code()}, file)
    with pytest.raises(EavesError, match="never runs"):
        from_resnet(str(tmp_path / name), "slim", RGB)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "change",
    [{"conv1.weight": torch.zeros(64, 4, 7, 7)}, {"layer1.0.se.fc1.weight": torch.zeros(4, 64)}],
)
def test_another_kind_of_network_is_refused(resnet, tmp_path, change):
    torch.save(resnet.state_dict() | change, tmp_path / "other.pth")
    with pytest.raises(EavesError, match="no plain ResNet"):
        from_resnet(str(tmp_path / "other.pth"), "slim", RGB)


def test_a_mistyped_file_is_not_sought_on_the_hub(monkeypatch):
    monkeypatch.delattr(tensors, "hf_hub_download")
    with pytest.raises(EavesError, match=r"There is no models/coco\.pkl"):
        from_resnet("models/coco.pkl", "slim", RGB)
