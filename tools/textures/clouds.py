"""Makes the sky's two cloud textures. Run: python -m tools.textures.clouds

cumulus.jpg is a ribbon of separate groups of clouds, each rendered as a volume seen from a little below.
Red is the light from a sun to the upper left, green from one to the upper right, and blue the thickness.
cloud_sheet.jpg is a layer seen from straight below: its thickness, then that thickness's slope along x and y.
"""

import itertools

import numpy as np
from PIL import Image

from wave_scene.core.arrays import Array, smoothstep
from wave_scene.core.sky.clouds import RIBBON_GROUPS, RIBBON_SIZE
from wave_scene.files.bundled import TEXTURES

from .common import cells, noise

SEED = 11
SHEET_SIZE = 768
# A voxel is a pixel across, and this many deep.
DEPTH_STEP = 2.5
# The tangent of the angle at which the clouds are seen from below.
TILT = 0.24
NOISE_SIZE = 128
Random = np.random.Generator


def puffs(random: Random, count: int) -> Array:
    """A tiling volume of rounded lumps, `count` across, of mean 0 and deviation 1 (Worley 1996)."""
    step = NOISE_SIZE // count
    points = random.random((3, count, 1, count, 1, count, 1), np.float32)
    inside = (np.arange(step, dtype=np.float32) + 0.5) / step
    places = inside.reshape(1, -1, 1, 1, 1, 1), inside.reshape(-1, 1, 1), inside
    nearest = np.full((count, step) * 3, 9.0, np.float32)
    for shift in itertools.product((-1, 0, 1), repeat=3):
        near = np.roll(points, shift, (1, 3, 5))
        np.minimum(nearest, sum((near[i] - shift[i] - places[i]) ** 2 for i in range(3)), out=nearest)
    lumps = -np.sqrt(nearest).reshape((NOISE_SIZE,) * 3)
    return (lumps - lumps.mean()) / lumps.std()


def wisps(random: Random) -> Array:
    """A tiling volume of fractal noise, drawn out sideways."""
    cycles = np.fft.fftfreq(NOISE_SIZE, 1 / NOISE_SIZE)
    frequency = np.sqrt(cycles[:, None, None] ** 2 + cycles[:, None] ** 2 + (1.5 * cycles) ** 2)
    spectrum = (
        np.fft.fftn(random.standard_normal((NOISE_SIZE,) * 3)) * (frequency > 1.5) / (frequency + 1) ** 1.9
    )
    field = np.fft.ifftn(spectrum).real.astype(np.float32)
    return field / field.std()


def turrets(random: Random, width: float, height: float) -> list[tuple[Array, float]]:
    """Spheres (x, depth, height above the base) that pile up as thermals do, with smaller ones on them."""
    spheres = []
    skyline = [
        0.12,
        random.uniform(0.25, 0.6),
        *random.permutation([1.0, 0.8, 0.55]),
        random.uniform(0.25, 0.6),
        0.12,
    ]
    lean = random.uniform(-0.1, 0.35)
    for _ in range(int(14 + 11 * width / height)):
        x = random.uniform(-0.42, 0.42) * width
        depth = random.uniform(-0.17, 0.17) * width * (1 - abs(x) / width * 1.3)
        top = height * np.interp(x / width, np.linspace(-0.42, 0.42, 7), skyline) * random.uniform(0.35, 1)
        radius = min(0.36 * top + 4, 0.1 * width)
        for z in np.arange(top - radius, -0.3 * radius, -0.8 * radius):
            spheres.append((np.array([x + lean * z, depth, z]) + random.normal(0, 0.25 * radius, 3), radius))
    for centre, radius in list(spheres):
        for direction in random.standard_normal((5, 3)):
            direction[2] = abs(direction[2])
            outward = direction / np.linalg.norm(direction) * radius * 0.85
            spheres.append((centre + outward, radius * random.uniform(0.25, 0.5)))
    return spheres


def density(random: Random, width: float, height: float, noises: tuple[Array, Array]) -> Array:
    """(rows from the top, depth, columns), sheared so that a view ray runs along the depth axis."""
    reach = 0.3 * width + 10
    x = np.arange(-0.55 * width - 18, 0.55 * width + 18, dtype=np.float32)
    depth = np.arange(-reach, reach, DEPTH_STEP, dtype=np.float32)
    rows = np.arange(1.2 * height + 24, -TILT * reach - 14, -1, dtype=np.float32)
    z = rows[:, None, None] + TILT * depth[:, None]
    inside = np.full((len(rows), len(depth), len(x)), -20, np.float32)
    for centre, radius in turrets(random, width, height):
        at_x, at_depth, at_z = centre.tolist()
        near_x, near_depth, near_rows = (
            slice(*np.searchsorted(axis, (middle - radius - 16, middle + radius + 16)))
            for axis, middle in ((x, at_x), (depth, at_depth), (-rows, TILT * at_depth - at_z))
        )
        squared = (z[near_rows, near_depth] - at_z) ** 2 + (depth[near_depth, None] - at_depth) ** 2
        box = inside[near_rows, near_depth, near_x]
        np.maximum(box, float(radius) - np.sqrt(squared + (x[near_x] - at_x) ** 2), out=box)
    lumpy, wispy = noises
    for_rows, for_depth, for_x = (
        (axis + random.integers(NOISE_SIZE)).astype(int) % NOISE_SIZE for axis in (rows, depth, x)
    )
    lumps, rags = (volume[for_rows][:, for_depth][:, :, for_x] for volume in (lumpy, wispy))
    # Rising tops are crisp; the base and the flanks evaporate into rags.
    ragged = smoothstep(0.55 * height, 0.0, z).astype(np.float32)
    inside += lumps * (2.6 - 1.0 * ragged) + rags * (2.0 + 2.8 * ragged)
    body = np.clip(inside / (4 + 16 * ragged), 0, 1)
    return body * np.clip((z + 1.8 * rags + 0.8 * lumps) / 7, 0, 1)


def sunlight(extinction: Array, side: int) -> Array:
    """Light from above, one side and a little in front. It spreads as it goes, as scattered light does."""
    depth = np.zeros_like(extinction)
    for row in range(1, len(extinction)):
        above = depth[row - 1] + 1.5 * extinction[row - 1]
        above = 0.6 * np.roll(above, side, 1) + 0.3 * np.roll(above, 2 * side, 1) + 0.1 * above
        depth[row] = 0.76 * above + 0.22 * np.roll(above, 1, 0) + 0.02 * np.roll(above, -1, 0)
        depth[row, 0] = depth[row, :, :2] = depth[row, :, -2:] = 0
    # Octaves of ever weaker extinction (Wrenninge et al. 2013).
    return 0.42 * np.exp(-0.9 * depth) + 0.33 * np.exp(-0.22 * depth) + 0.25 * np.exp(-0.05 * depth)


def cloud(random: Random, width: float, height: float, noises: tuple[Array, Array]) -> tuple[Array, Array]:
    """(rows, columns, 2) light, multiplied by opacity, and the optical depth."""
    # Small clouds are young, or dying, and thin.
    extinction = np.interp(width, (40, 300), (0.04, 0.12)).item() * density(random, width, height, noises)
    along = extinction * DEPTH_STEP
    before = np.cumsum(along, axis=1) - along
    weight = np.exp(-before) * -np.expm1(-along)
    light = np.stack([(weight * sunlight(extinction, side)).sum(axis=1) for side in (1, -1)], axis=-1)
    return light, along.sum(axis=1)


def group(random: Random, noises: tuple[Array, Array]) -> Array:
    """One large cloud, with small ones behind and before it. Its borders are clear."""
    rows, columns = RIBBON_SIZE[1], RIBBON_SIZE[0] // RIBBON_GROUPS
    light, optical_depth = np.zeros((rows, columns, 2)), np.zeros((rows, columns))
    widths = (*random.uniform(90, 260, 2), random.uniform(330, 545), *random.uniform(35, 130, 3))
    for index, width in enumerate(widths):
        height = min(width * random.uniform(*((0.22, 0.42) if index == 2 else (0.12, 0.24))), 180)
        own_light, own_depth = cloud(random, width, height, noises)
        free_rows, free_columns = rows - len(own_depth), columns - own_depth.shape[1]
        top = int(free_rows * random.uniform(*((0.85, 1), (0.6, 1), (0.2, 0.9), (0, 0.7))[min(index, 3)]))
        left = random.integers(8, free_columns - 8)
        place = np.s_[top : top + len(own_depth), left : left + own_depth.shape[1]]
        light[place] = own_light + light[place] * np.exp(-own_depth)[..., None]
        optical_depth[place] += own_depth
    # Clear air is given the light of a thin edge, so that filtering leaves no dark fringe.
    light = (light + 0.004 * 0.85) / (0.004 - np.expm1(-optical_depth))[..., None]
    return np.dstack([light, optical_depth / (optical_depth + 2)])


def ribbon(random: Random) -> Array:
    lumpy = 0.8 * puffs(random, 4) + 0.55 * puffs(random, 8) + 0.3 * puffs(random, 16)
    noises = (lumpy, wisps(random))
    return np.hstack([group(random, noises) for _ in range(RIBBON_GROUPS)])


def sheet(random: Random) -> Array:
    size = SHEET_SIZE
    lumps = sum(
        -(cells(random, size, count)[0] ** 1.5) * weight
        for count, weight in ((14, 1.0), (34, 0.9), (80, 0.7))
    )
    field = noise(random, size, 2.5, falloff=1.42, stretch=1.25) + lumps
    rows, columns = np.indices((size, size))
    swirl = [noise(random, size, 4, 90, falloff=1.9) * 6 for _ in range(2)]
    field = field[np.rint(rows + swirl[0]).astype(int) % size, np.rint(columns + swirl[1]).astype(int) % size]
    cycles = np.fft.fftfreq(size)
    frequency = np.hypot(cycles[:, None], cycles)
    spectrum = np.fft.fft2((field - field.mean()) / field.std()) * np.exp(-((frequency / 0.35) ** 2))
    # Shadows gather over a distance, so the slope is that of a smoothed field.
    smoothed = spectrum / (1 + frequency / 0.02)
    slopes = [np.fft.ifft2(smoothed * 1j * axis).real for axis in (cycles, -cycles[:, None])]
    return 0.5 + np.dstack([np.fft.ifft2(spectrum).real, *(slope / slope.std() for slope in slopes)]) / 7


def save_jpeg(filename: str, pixels: Array, quality: int) -> None:
    """The channels are unrelated data, so they are compressed apart."""
    image = Image.fromarray(np.round(np.clip(pixels, 0, 1) * 255).astype(np.uint8))
    image.save(TEXTURES / filename, quality=quality, keep_rgb=True, subsampling=0, optimize=True)


def main() -> None:
    save_jpeg("cloud_sheet.jpg", sheet(np.random.default_rng(SEED)), 86)
    save_jpeg("cumulus.jpg", ribbon(np.random.default_rng(SEED)), 88)


if __name__ == "__main__":
    main()
