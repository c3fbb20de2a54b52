import pytest
import torch

from hatch_cuda_kernels import voxels
from hatch_cuda_kernels.voxels.reference import sampling

DTYPES = [torch.float32, torch.float64]


@pytest.fixture
def tensor(device):
    return lambda values: torch.tensor(values, dtype=torch.float32, device=device)


@pytest.fixture
def box(tensor):
    return tensor([-1, -1, -1]), tensor([1, 1, 1])


def random_scene(rays, dtype):
    origins = 2 * torch.randn(rays, 3, device="cuda", dtype=dtype)
    directions = torch.randn_like(origins) - origins
    directions[::7, 1] = 0
    return origins, directions, origins.new_tensor([-1, -2, -1.5]), origins.new_tensor([1, 0.5, 2])


def assert_same_away_from_faces(outside, points, low, high):
    clear = ((points - low).abs().amin(-1) > 1e-4) & ((points - high).abs().amin(-1) > 1e-4)
    assert torch.equal(outside[clear], ((points < low) | (points > high)).any(-1)[clear])


def test_a_hit_a_miss_and_a_ray_from_inside(tensor, box):
    origins = tensor([[-3, 0, 0], [-3, 5, 0], [0, 0, 0]])
    directions = tensor([[2, 0, 0], [1, 0, 0], [0, 0, -1]])
    results = voxels.sample_pts_on_rays(origins, directions, *box, 0.25, 100, tensor(0.75))
    points, outside, ray_id, step_id, counts, t_min, t_max = (x.tolist() for x in results)
    assert (t_min, t_max, counts) == ([1, 2, 0.25], [2, 0.25, 1], [3, 1, 1])
    assert points == [[-1, 0, 0], [-0.25, 0, 0], [0.5, 0, 0], [-1, 5, 0], [0, 0, -0.25]]
    assert outside == [False, False, False, True, False]
    assert (ray_id, step_id) == ([0, 0, 0, 1, 2], [0, 1, 2, 0, 0])


def test_near_wins_over_far(tensor, box):
    times = voxels.infer_t_minmax(tensor([[-3, 0, 0]]), tensor([[1, 0, 0]]), *box, 3, 1)
    assert [t.item() for t in times] == [3, 3]


def test_a_ray_without_direction_has_one_sample(tensor, box):
    rays = tensor([[0, 0, 0], [0, 0, 0]]), tensor([[0, 0, 0], [torch.nan, 0, 0]])
    assert voxels.sample_pts_on_rays(*rays, *box, 0, 9, 0.1)[4].tolist() == [1, 1]


def test_ndc_points(tensor, box):
    rays = tensor([[0, 0, -1]]), tensor([[2, 0, 2]])
    points, outside = voxels.sample_ndc_pts_on_rays(*rays, *box, 3)
    assert points.tolist() == [[[0, 0, -1], [1, 0, 0], [2, 0, 1]]]
    assert outside.tolist() == [[False, False, True]]
    assert voxels.sample_ndc_pts_on_rays(*rays, *box, 1)[0].tolist() == [[[0, 0, -1]]]


def test_background_points(tensor):
    rays = tensor([[0, 0, 0]]), tensor([[1, -0.5, 0]])
    points = voxels.sample_bg_pts_on_rays(*rays, tensor([1]), 0.5, 2)
    assert points.tolist() == [[[1, -0.5, 0], [0.75, -0.375, 0]]]


def test_lookup_rounds_halves_away_from_zero(tensor, device):
    world = torch.tensor([True, False, False, True], device=device).view(4, 1, 1)
    cases = {-0.5: 0, -0.49: 1, 0.49999997: 1, 0.5: 0, 2.5: 1, 3.49: 1, 3.5: 0, 1e30: 0}
    cases |= {torch.nan: 0, -torch.inf: 0}
    xyz = tensor([[x, 0, 0] for x in cases])
    unchanged = tensor([1, 1, 1]), tensor([0, 0, 0])
    assert voxels.maskcache_lookup(world, xyz, *unchanged).tolist() == list(cases.values())
    assert not voxels.maskcache_lookup(world[:0], xyz, *unchanged).any()


def test_cumdist_drops_the_excess(tensor):
    marks = voxels.cumdist_thres(tensor([[1, 1, 1, 9, 2, 0.5], [3, 0, 0, 0, 0, 3]]), 2)
    assert marks.int().tolist() == [[0, 0, 1, 1, 0, 1], [1, 0, 0, 0, 0, 1]]


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("rays", "stepdist"), [(0, 1), (3, 1e-4), (257, 0.01), (5000, 0.05), (70_001, 0.5)]
)
def test_stepping_kernels(rays, stepdist, dtype, assert_close):
    origins, directions, low, high = scene = random_scene(rays, dtype)
    results = voxels.sample_pts_on_rays(*scene, 0.1, 1.2, stepdist)
    points, outside, ray_id, step_id, counts, t_min, t_max = results
    for times in ((t_min, t_max), voxels.infer_t_minmax(*scene, 0.1, 1.2)):
        assert_close(torch.stack(times), torch.stack(sampling.infer_t_minmax(*scene, 0.1, 1.2)))

    assert torch.equal(counts, voxels.infer_n_samples(directions, t_min, t_max, stepdist))
    fewest, most = (
        sampling.infer_n_samples(directions, t_min, t_max, stepdist * (1 + slack))
        for slack in (1e-6, -1e-6)
    )
    assert ((fewest <= counts) & (counts <= most)).all()
    assert torch.equal(ray_id, torch.repeat_interleave(counts))
    first = (counts.cumsum(0) - counts)[ray_id]
    assert torch.equal(step_id, torch.arange(len(points), device="cuda") - first)

    start, unit = sampling.infer_ray_start_dir(origins, directions, t_min)
    ours = voxels.infer_ray_start_dir(origins, directions, t_min)
    assert_close(torch.stack(ours), torch.stack((start, unit)))
    assert_close(points, start[ray_id] + step_id[:, None].double() * stepdist * unit[ray_id])
    assert_same_away_from_faces(outside, points, low, high)


@pytest.mark.gpu
def test_stepping_refuses_more_points_than_can_exist():
    with pytest.raises(RuntimeError, match="use a larger one"):
        voxels.sample_pts_on_rays(*random_scene(100, torch.float32), 0, 9, 1e-30)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(0, 4), (4, 0), (9, 1), (2, 3001), (300, 139), (5000, 33)])
def test_fixed_count_kernels(shape, dtype, assert_close):
    rays, samples = shape
    origins, directions, low, high = scene = random_scene(rays, dtype)
    points, outside = voxels.sample_ndc_pts_on_rays(*scene, samples)
    assert_close(points, sampling.sample_ndc_pts_on_rays(*scene, samples)[0])
    assert_same_away_from_faces(outside, points, low, high)
    arguments = origins, directions, torch.rand_like(origins[:, 0]) + 3, 0.3, samples
    assert_close(
        voxels.sample_bg_pts_on_rays(*arguments), sampling.sample_bg_pts_on_rays(*arguments)
    )


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "shape",
    [(3, 0), (1, 1), (300, 8), (129, 3), (200, 9), (130, 44), (33, 128), (31, 129), (100, 700)],
)
def test_cumdist_kernel_is_exact(shape, dtype):
    dist = torch.rand(shape, dtype=dtype) - 0.1
    marks = voxels.cumdist_thres(dist.cuda(), 1.3)
    assert torch.equal(marks.cpu(), sampling.cumdist_thres(dist, 1.3))


@pytest.mark.parametrize("dtype", DTYPES)
def test_cumdist_recovers_from_infinity_but_not_from_nan(dtype, device):
    rows = [[first, 2, 2, 2] for first in (torch.inf, -torch.inf, torch.nan)]
    marks = voxels.cumdist_thres(torch.tensor(rows, dtype=dtype, device=device), 3)
    assert marks.int().tolist() == [[1, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]]
