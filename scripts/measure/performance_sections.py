"""The cases and back ends behind each row that scripts/performance.py prints."""

import subprocess
from collections.abc import Callable, Sequence

from .paired_runs import Bench

LIBRARIES = ["eigen-avx2", "onednn"]
NATIVE = ["fused", *LIBRARIES]
TUNED_ALLOCATOR = "+MALLOC_MMAP_MAX_=0+MALLOC_TRIM_THRESHOLD_=4294967296"

OTHER_NETWORKS = [
    "ppo:obs=13,act=3,hidden=131x127,batch=67",
    "ppo:obs=31,act=7,hidden=200x100x50,batch=100,activation=elu",
    "ppo:obs=24,act=5,hidden=400x300,batch=256,updates=2,activation=relu,head=categorical",
]
FIRST_LAYERS = [
    "conv:n=32,c=4,h=84,w=84,k=32,r=8,s=8,stride=4",
    "conv:n=4,c=3,h=224,w=224,k=64,r=7,s=7,stride=2,pad=3",
    "conv:n=8,c=3,h=64,w=64,k=64,r=3,s=3,pad=1",
    "conv:n=16,c=4,h=64,w=64,k=48,r=4,s=4,stride=2",
]
DEPTHWISE = [
    "conv:n=8,c=96,h=56,w=56,k=96,r=3,s=3,pad=1,groups=96",
    "conv:n=8,c=144,h=56,w=56,k=144,r=3,s=3,stride=2,pad=1,groups=144",
    "conv:n=8,c=384,h=14,w=14,k=384,r=3,s=3,pad=1,groups=384",
    "conv:n=8,c=240,h=28,w=28,k=240,r=5,s=5,pad=2,groups=240",
]


def layers_3x3(*shapes: tuple[int, int, int, int]) -> list[str]:
    return [f"conv:n={n},c={c},h={h},w={h},k={k},r=3,s=3,pad=1" for n, c, h, k in shapes]


def products(*shapes: tuple[int, int, int]) -> list[str]:
    return [f"gemm:m={m},n={n},k={k}" for m, n, k in shapes]


def show(
    work: str,
    measure: str,
    figure: Callable[[str], str],
    named: Sequence[str],
    others: Sequence[str],
) -> None:
    rest = sorted(map(figure, others), key=lambda text: float(text[:-1]))
    spread = f"{rest[0]} to {rest[-1]}" if rest else ""
    print(f"| {work} | {measure} | {', '.join(map(figure, named))} | {spread} |", flush=True)


def ppo(bench: Bench) -> None:
    named = ["ppo:cartpole", "ppo:halfcheetah", "ppo:3dball", "ppo:walker"]
    run = bench.run(named + OTHER_NETWORKS, [*NATIVE, "onednn-avx2", bench.torch()])
    work = "`ppo:cartpole`, `halfcheetah`, `3dball`, `walker`"
    for measure, figure in {
        "`fused`, share of peak": run.peak(["fused"]),
        "`fused` over the best library": run.ratio(["fused"], LIBRARIES),
        "`fused` over `torch`": run.ratio(["fused"], [bench.torch()]),
        "`onednn-avx2` over `eigen-avx2`": run.ratio(["onednn-avx2"], ["eigen-avx2"]),
    }.items():
        show(work, measure, figure, named, OTHER_NETWORKS)
        work = "the same"


def first_layers(bench: Bench) -> None:
    passes = {name: [f"{it},pass={name}" for it in FIRST_LAYERS] for name in ("wgrad", "dgrad")}
    run = bench.run(passes["wgrad"] + passes["dgrad"], [*NATIVE, bench.torch()])
    for name, cases in passes.items():
        work = f"Atari's first layer, `{name}`"
        show(work, "best back end, share of peak", run.peak(NATIVE), cases[:1], cases[1:])
        over_torch = run.ratio(["onednn"], [bench.torch()])
        show("the same", "`onednn` over `torch`", over_torch, cases[:1], cases[1:])


def resnet_layers(bench: Bench) -> None:
    named = layers_3x3((8, 64, 56, 64), (8, 128, 28, 128), (8, 256, 14, 256), (8, 512, 7, 512))
    others = layers_3x3((4, 48, 35, 96), (16, 32, 32, 32), (2, 192, 17, 320))
    run = bench.run(named + others, ["fused", "onednn", bench.torch()], longer=2)
    work = "ResNet-50's 3x3 layers, batch 8"
    show(work, "`fused` over `onednn`", run.ratio(["fused"], ["onednn"]), named, others)
    show("the same", "`onednn` over `torch`", run.ratio(["onednn"], [bench.torch()]), named, others)


def depthwise(bench: Bench) -> None:
    run = bench.run(DEPTHWISE, ["fused", "onednn"])
    work = "depthwise 3x3, `n=8,c=96,h=56,w=56`"
    show(
        work,
        "`fused` over `onednn`",
        run.ratio(["fused"], ["onednn"]),
        DEPTHWISE[:1],
        DEPTHWISE[1:],
    )
    show("the same", "`fused`, share of peak", run.peak(["fused"]), DEPTHWISE[:1], DEPTHWISE[1:])


def small_products(bench: Bench) -> None:
    named = products((64, 64, 64), (64, 128, 128))
    others = products((48, 96, 80), (100, 72, 56), (32, 256, 64))
    over_mkl = bench.run(named + others, [*NATIVE, bench.mkl]).ratio(NATIVE, [bench.mkl])
    show(
        "products of 64x64x64, 64x128x128",
        "best other back end over `mkl`",
        over_mkl,
        named,
        others,
    )


def large_products(bench: Bench) -> None:
    named = products((256, 256, 256), (1024, 1024, 1024))
    others = products((192, 384, 128), (32, 1760, 1760), (1500, 700, 900))
    run = bench.run(named + others, [*NATIVE, "eigen-generic"])
    show("products of 256³, 1024³", "best back end, share of peak", run.peak(NATIVE), named, others)
    over_generic = run.ratio(["eigen-avx2"], ["eigen-generic"])
    show("the same", "`eigen-avx2` over `eigen-generic`", over_generic, named, others)


def whole_steps(bench: Bench, threads: int) -> None:
    named = ["model:resnet18,size=96", "ppo:atari", "model:gpt-mini"]
    pytorch = [bench.torch(name) + TUNED_ALLOCATOR for name in ("torch", "torch-compile")]
    run = bench.run(named, ["fused", "onednn", *pytorch], threads, longer=10)
    work = ", ".join(f"`{case}`" for case in named) + (", two threads" if threads == 2 else "")
    for ours in ("fused", "onednn"):
        show(work, f"`{ours}` over PyTorch's best form", run.ratio([ours], pytorch), named, [])
        work = "the same"


def harness(bench: Bench) -> None:
    def ratio(case: str) -> str:
        command = [str(bench.build / "tests/cpu/bare-loop"), case]
        return f"{float(subprocess.check_output(command).split()[1]):.3f}x"

    named = ["ppo:obs=4,act=2,hidden=16,batch=16,updates=1", "ppo:3dball"]
    show("a PPO case of 4 µs, `ppo:3dball`", "a timed round over a bare loop", ratio, named, [])


SECTIONS: dict[str, Callable[[Bench], None]] = {
    "ppo": ppo,
    "first-layers": first_layers,
    "resnet-layers": resnet_layers,
    "depthwise": depthwise,
    "small-products": small_products,
    "large-products": large_products,
    "steps": lambda bench: whole_steps(bench, 1),
    "steps-two-threads": lambda bench: whole_steps(bench, 2),
    "harness": harness,
}
