import { describe, expect, test } from "vitest";
import { lacks } from "../support/programs.js";
import { gate } from "../support/project.js";
import { until } from "../support/until.js";
import { attachIn, expectSamePicture, format, modesOf, Stage, sizeOf } from "./stage.js";

const WAIT = "exec sleep 1000";
const redraws = (times) =>
  `printf '\\033[2J\\033[HTHE HEADER'; awk 'BEGIN { for (i = 1; i <= ${times}; i++) printf "\\033[5;1H\\033[Kcount %d", i }'`;
const LINES = Array.from(
  { length: 300 },
  (_, index) => `line ${index + 1}: é 漢字 ${"x".repeat(index % 90)}\n`,
).join("");

/** Shows `text` in a pane, attaches once `last` is there, and compares. */
async function attachLate(text, last, then = "") {
  const stage = new Stage(
    { tasks: { a: `stty -echo; ${gate("a")}; cat first; read _; cat then; ${WAIT}` } },
    { files: { first: text, then } },
  );
  const early = await stage.pane();
  await until("its title has taken a row", () => sizeOf(stage.tmux, early)[1] === 23);
  stage.project.open("a");
  await stage.tmux.shows(early, last);
  const late = stage.attachLike(early);
  await expectSamePicture(stage.tmux, late, early);
  return { ...stage, early, late };
}

describe.skipIf(lacks("tmux"))("a late viewer", () => {
  test("sees a header that was drawn sixty thousand redraws ago", async () => {
    const stage = new Stage({
      tasks: { a: { run: `${redraws(60_000)}; echo > up; ${WAIT}`, tty: true, visible: false } },
    });
    await stage.project.written("up");
    await stage.tmux.shows(stage.attach(), /^THE HEADER\n{4}count 60000/);
  });

  test("gets the scrollback, and keeps the person's own", async () => {
    const { tmux, early, late } = await attachLate(LINES, "line 300");
    const history = (pane) => tmux.screen(pane, "-S", "-");
    expect(history(early)).toContain("line 1:");
    expect(history(late)).toBe(`own text\n[attached; Ctrl-] leaves]\n${history(early)}`);
  });

  test.each([
    [
      "styles",
      "\x1b[H\x1b[2mdim\x1b[22;1mbold\x1b[0;3;4;38;2;1;2;3;48;5;200mrgb\x1b[0m ✅ 😀 é\x1b[5;3H\x1b[91;7mend",
      "more",
    ],
    ["a cursor that is about to wrap", "\x1b[3;78Hend", "more"],
    ["a saved cursor", "\x1b[4;9H\x1b[32m\x1b7\x1b[0m\x1b[9;1Hend", "\x1b8more"],
    ["a region and an origin", "\x1b[Htop\x1b[3;6r\x1b[?6h\x1b[2;2Hend", "\n1\n2\n3\n4\nmore"],
    ["insertion without wrapping", "\x1b[Hend\r\x1b[4h\x1b[?7l", `more\x1b[3;70H${"y".repeat(30)}`],
    [
      "the normal screen under the alternate one",
      "\x1b[Hunder\r\n\x1b[?1049h\x1b[5;5Hend",
      "\x1b[?1049lmore",
    ],
    ["half a sequence", "\x1b[Hend\x1b[3", "1mmore"],
  ])("goes on in step after %s", async (_, text, then) => {
    const { tmux, early, late } = await attachLate(text, "end", then);
    tmux.keys(late, "Enter");
    await tmux.shows(early, "more");
    await expectSamePicture(tmux, late, early);
  });

  test("gets every mode, and on leaving has its terminal back", async () => {
    const modes =
      "\x1b[?1049h\x1b[?1;25;1002;1006;2004h\x1b[?25;7l\x1b=\x1b[4h\x1b[2;9r\x1b]2;its title\x07\x1b(0";
    const { tmux, late } = await attachLate(`${modes}\x1b[31m123`, "123");
    expect(format(tmux, late, "#{pane_title}")).toBe("its title");
    tmux.keys(late, "C-]");
    await tmux.shows(late, "exit 0");
    expect(tmux.screen(late, "-e")).toBe(
      "own text\n[attached; Ctrl-] leaves]\n\n[left; the worker goes on]\nexit 0",
    );
    expect(format(tmux, late, "#{pane_title}")).toBe(format(tmux, tmux.userPane, "#{pane_title}"));
    expect(modesOf(tmux, late).replace(/\d+$/, "23")).toBe(modesOf(tmux, tmux.userPane));
  });

  test("gets the keyboard's protocols, which are switched off when it leaves", async () => {
    const stage = new Stage({
      tasks: { a: `printf '\\033[>1u\\033[>4;2m\\033[?2004h\\033[5 qup'; ${WAIT}` },
    });
    const { tmux, project } = stage;
    await tmux.shows(await stage.pane(), "up");
    const record = (pane) => tmux.call("pipe-pane", "-t", pane, `cat > '${project.path("sent")}'`);
    const late = attachIn(tmux, project, "a", [80, 24], record);
    await tmux.shows(late, "up");
    tmux.keys(late, "-l", "\x1b[93;5u");
    await until("it has left", () => project.read("sent").includes("exit 0"));
    expect(
      project
        .read("sent")
        .match(/\x1b\[([<>][\d;]+[um]|\?2004.|\d q)/g)
        ?.join(""),
    ).toBe("\x1b[>1u\x1b[>4;2m\x1b[?2004h\x1b[5 q\x1b[<1u\x1b[>4;0m\x1b[?2004l\x1b[0 q");
  });

  test.skipIf(lacks("vim") || lacks("less")).each([
    [
      "vim",
      "vim -u NONE -N -i NONE -n -c 'syntax on | set number mouse=a laststatus=2 hlsearch' lines",
      "/line 200\r",
    ],
    ["less", "less lines", "/line 200\r"],
  ])("of %s sees what an early one does", async (_, run, keys) => {
    const stage = new Stage({ tasks: { a: run } }, { files: { lines: LINES } });
    const { tmux } = stage;
    const early = await stage.pane();
    await tmux.shows(early, "line 1:");
    tmux.keys(early, "-l", keys);
    await tmux.shows(early, "line 200:");
    const late = stage.attachLike(early);
    await expectSamePicture(tmux, late, early);
    tmux.keys(late, "G");
    await tmux.shows(early, "line 300:");
    await expectSamePicture(tmux, late, early);
  });

  test("in a pane that has skipped a flood of redraws has the header", async () => {
    const stage = new Stage({ tasks: { a: `${redraws(1_500_000)}; ${WAIT}` } });
    await stage.tmux.shows(await stage.pane(), /^THE HEADER\n{4}count 1500000$/);
  });

  test("in a frozen pane has the last lines and the modes that were set among them", async () => {
    const flood = "seq 900000; printf '\\033[?1h\\033[?25l'; seq 900000";
    const stage = new Stage({ tasks: { a: `${gate("a")}; ${flood}; echo > printed; ${WAIT}` } });
    const { tmux, project } = stage;
    const pane = await stage.pane();
    process.kill(tmux.pid, "SIGSTOP");
    project.open("a");
    await project.written("printed");
    process.kill(tmux.pid, "SIGCONT");
    const last = Array.from({ length: 1000 }, (_, index) => 899_001 + index).join("\n");
    await until("the scrollback is there", () => tmux.screen(pane, "-S", "-").endsWith(last));
    expect(tmux.screen(pane, "-S", "-")).toContain("skipping ahead");
    await until(
      "the modes are set",
      () => format(tmux, pane, "#{keypad_cursor_flag}#{cursor_flag}") === "10",
    );
  });

  test("in the pane that `unlock` opens has the screen", async () => {
    const stage = new Stage({ onSurfaceLoss: "continue", tasks: { a: `${redraws(60_000)}; ${WAIT}` } });
    const { tmux, project } = stage;
    const first = await stage.pane();
    await tmux.shows(first, "count 60000");
    tmux.call("kill-pane", "-t", first);
    await project.event("surface.degraded");
    await project.cli(["unlock"]);
    await tmux.shows(await stage.pane("a", 2), /^THE HEADER\n{4}count 60000$/);
  });

  test("gets no old copy, bell or notice, and gets new ones at any size", async () => {
    const signals = (text) => `printf '\\033]52;c;${btoa(text)}\\007\\007\\033]9;notice\\007\\033[H${text}'`;
    const run = `stty -echo; ${signals("old")}; echo > up; read _; ${gate("a")}; ${signals("new")}; ${WAIT}`;
    const stage = new Stage(
      { tasks: { a: { run, tty: true, visible: false } } },
      { config: "set -s set-clipboard on" },
    );
    const { tmux, project } = stage;
    await project.written("up");
    const small = stage.attach([40, 10]);
    await tmux.shows(small, "old");
    const large = stage.attach();
    await tmux.shows(large, "old");
    const happened = () => [
      tmux.call("list-buffers", "-F", "#{buffer_sample}"),
      ...[small, large].map((pane) => format(tmux, pane, "#{window_bell_flag}")),
    ];
    expect(happened()).toEqual(["", "0", "0"]);
    tmux.keys(large, "Enter");
    project.open("a");
    for (const pane of [small, large]) await tmux.shows(pane, "new");
    expect(happened()).toEqual(["new\nnew", "1", "1"]);
  });

  test("of another size sets the size until a key is pressed elsewhere, and the others get a part of the screen", async () => {
    const draw = `set -- $(stty size); printf '\\033[2J\\033[H%s by %s %0*d\\033[2;1Hsecond' $2 $1 $(($2 - 12)) 0`;
    const stage = new Stage({
      tasks: { a: `stty -echo; draw() { ${draw}; }; trap draw WINCH; draw; while :; do read _; done` },
    });
    const { tmux } = stage;
    const pane = await stage.pane();
    await tmux.shows(pane, "second");
    const wide = stage.attach([120, 30]);
    await tmux.shows(wide, /^120 by 30 0{108}\nsecond$/);
    await tmux.shows(pane, /^120 by 30 0{70}\nsecond$/);
    tmux.call("resize-window", "-t", pane, "-x", "60", "-y", "20");
    await tmux.shows(pane, /^120 by 30 0{50}\nsecond$/);
    tmux.keys(pane, "k");
    const ofPane = new RegExp(`^60 by ${sizeOf(tmux, pane)[1]} 0{48}\nsecond$`);
    for (const viewer of [pane, wide]) await tmux.shows(viewer, ofPane);
    tmux.keys(wide, "k");
    await tmux.shows(wide, /^120 by 30 0{108}\nsecond$/);
    tmux.keys(wide, "C-]");
    await tmux.shows(pane, ofPane);
  });

  test("finds the keeper alive after sequences that ask for billions of steps", async () => {
    const absurd = [..."bSTLMIZ"].map((final) => `x\\033[2147483647${final}`).join("");
    const run = `printf '${absurd}\\033[999;999H\\033[1J\\033[Hsane'; echo > up; ${WAIT}`;
    const stage = new Stage({ tasks: { a: { run, tty: true, visible: false } } });
    await stage.project.written("up");
    await stage.tmux.shows(stage.attach(), /^sane$/);
  });
});
