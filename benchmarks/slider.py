"""From a slider's move to the repainted explorer in Chromium, against a stock slider and label."""

from statistics import median

from tests.browser.harness import running_lab

from .timing import Ratio

_CELLS = [
    "import ipywidgets\n"
    "slider, label = ipywidgets.IntSlider(), ipywidgets.Label('0').add_class('bare')\n"
    "slider.observe(lambda change: setattr(label, 'value', str(change.new)), 'value')\n"
    "ipywidgets.HBox([slider, label])",
    "import ascend_lab as lab\n"
    "problem = lab.tiling.Problem(1024, 1024, 512)\n"
    "tiling = lab.tiling.plan(problem, cores=8, base=(128, 256, 64))\n"
    "lab.widgets.TilingExplorer(problem, tiling=tiling)",
]

# Each trip ends once the frame that shows the answer has been rendered. baseM changes every picture.
_TRIPS = """async (rounds) => {
    const pause = (ms) => new Promise((done) => setTimeout(done, ms));
    async function trip(move, watched) {
        await pause(60 + 17 * Math.random());
        const changed = new Promise((done) => {
            const observer = new MutationObserver(() => { observer.disconnect(); done(); });
            observer.observe(watched, {subtree: true, childList: true, characterData: true});
        });
        const start = performance.now();
        move();
        await changed;
        await new Promise((done) => requestAnimationFrame(() => {
            const channel = new MessageChannel();
            channel.port1.onmessage = done;
            channel.port2.postMessage(0);
        }));
        return performance.now() - start;
    }
    const range = document.querySelector("input[type=range][aria-label=baseM]");
    const time = document.querySelector(".al-view > svg[aria-label*=TFLOPS]");
    const handle = document.querySelector(".noUi-handle");
    const label = document.querySelector(".bare");
    const pairs = [];
    for (let round = 0; round < rounds; round++) {
        const key = round % 2 ? "ArrowLeft" : "ArrowRight";
        pairs.push([
            await trip(() => { range.value = 1 + round % 7; range.dispatchEvent(new Event("input")); }, time),
            await trip(() => handle.dispatchEvent(new KeyboardEvent("keydown", {key})), label),
        ]);
    }
    return pairs;
}"""


def against_a_bare_slider(pages: list[str], rounds: int = 42) -> list[Ratio]:
    ratios = []
    with running_lab() as lab:
        notebook = lab.open(_CELLS, height=1200).run_all()
        for page in pages:
            notebook.page.get_by_role("radio", name=page).check()
            notebook.evaluate("0")
            notebook.settle()
            ours, bare = zip(*notebook.page.evaluate(_TRIPS, rounds + 7)[7:], strict=True)
            work = f"slider to repainted explorer ({page}), against a bare slider and label"
            ratios.append(Ratio(work, median(ours), median(bare), 1.5))
    return ratios


def slider() -> Ratio:
    """The slower of the two pages that repaint in full."""
    return max(against_a_bare_slider(["Buffers", "Speed"]), key=lambda ratio: ratio.value)
