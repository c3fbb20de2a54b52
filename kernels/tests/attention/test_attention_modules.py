import pytest
import torch

from hatch_cuda_kernels.attention import NeighborhoodAttention, NeighborhoodAttention1D, reference


def by_definition(layer, x):
    qkv = layer.qkv(x).view(*x.shape[:-1], 3, layer.num_heads, -1)
    query, key, value = qkv.movedim(-2, 1).unbind(-2)
    logits = reference.qk(query * layer.scale, key, layer.rpb, layer.kernel_size)
    out = reference.av(layer.attn_drop(logits.softmax(-1)), value, layer.kernel_size)
    return layer.proj(out.movedim(1, -2).reshape(x.shape))


@pytest.mark.parametrize("attn_drop", [0.0, 0.5])
@pytest.mark.parametrize(
    ("kind", "image"), [(NeighborhoodAttention, (6, 9)), (NeighborhoodAttention1D, (20,))]
)
def test_values_and_gradients(device, kind, image, attn_drop, assert_close):
    layer = kind(32, 5, 2, attn_drop=attn_drop).to(device)
    x = torch.randn(2, *image, 32, device=device, requires_grad=True)
    outcomes = []
    for function in (kind.forward, by_definition):
        torch.manual_seed(1)
        out = function(layer, x)
        outcomes.append([out, *torch.autograd.grad(out.square().sum(), [x, *layer.parameters()])])
    for actual, expected in zip(*outcomes, strict=True):
        assert_close(actual, expected)


def test_parameters_match_old_checkpoints():
    layer = NeighborhoodAttention(12, 5, 3)
    assert {name: list(x.shape) for name, x in layer.state_dict().items()} == {
        "qkv.weight": [36, 12],
        "qkv.bias": [36],
        "rpb": [3, 9, 9],
        "proj.weight": [12, 12],
        "proj.bias": [12],
    }
    assert layer.scale == 0.5
    other = NeighborhoodAttention1D(12, 5, 3, qkv_bias=False, qk_scale=2.0)
    assert (other.rpb.shape, other.qkv.bias, other.scale) == ((3, 9), None, 2.0)


def test_short_axes_attend_to_zeros_at_their_end(device, assert_close):
    layer = NeighborhoodAttention(16, 5, 2).to(device)
    padded = torch.zeros(2, 5, 7, 16, device=device)
    padded[:, :3].normal_()
    assert_close(layer(padded[:, :3]), by_definition(layer, padded)[:, :3])


@pytest.mark.parametrize("attn_drop", [0.0, 1e-12])
def test_compiles_into_one_graph(device, attn_drop, assert_close):
    layer = NeighborhoodAttention(16, 3, 2, attn_drop=attn_drop).to(device)
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    for image in ((4, 5), (6, 7)):
        x = torch.randn(2, *image, 16, device=device)
        actual, expected = compiled(x), layer(x)
        assert_close(actual, expected)
        assert_close(*(torch.autograd.grad(y.sum(), layer.rpb)[0] for y in (actual, expected)))


def test_errors():
    with pytest.raises(ValueError, match="odd and positive, not 4"):
        NeighborhoodAttention(8, 4, 2)
    with pytest.raises(ValueError, match=r"dim \(8\) must be a positive multiple of num_heads"):
        NeighborhoodAttention(8, 3, 3)
    with pytest.raises(ValueError, match=r"\[B, H, W, 8\], not \[1, 8, 5, 5\]"):
        NeighborhoodAttention(8, 3, 2)(torch.zeros(1, 8, 5, 5))
