import { HARMS } from "./audit.mjs";

const TITLES = {
  byKind: "Faults by kind",
  byWork: "Faults by kind of round",
  bySurface: "Faults by surface",
  tasks: "Tasks by kind",
  activity: "What the faults led to",
  harm: "Harm",
};

export function emptyReport(seed) {
  const tables = Object.fromEntries(Object.keys(TITLES).map((name) => [name, {}]));
  return { seed, rounds: 0, faults: 0, ...tables, harm: Object.fromEntries(HARMS.map((name) => [name, 0])) };
}

export function addRound(report, { kindName, surfaceName }, { faults, work, activity, findings }) {
  const add = (table, name, count = 1) => Object.assign(table, { [name]: (table[name] ?? 0) + count });
  report.rounds++;
  report.faults += faults.length;
  add(report.byWork, kindName, faults.length);
  add(report.bySurface, surfaceName, faults.length);
  for (const name of faults) add(report.byKind, name);
  for (const { is } of Object.values(work)) add(report.tasks, is);
  for (const [name, count] of Object.entries(activity)) add(report.activity, name, count);
  for (const [name] of findings) add(report.harm, name);
}

export function formatReport(report) {
  const sections = Object.entries(TITLES).map(([table, title]) => {
    const rows = Object.entries(report[table]).sort(([, a], [, b]) => b - a);
    return `${title}\n${rows.map(([name, count]) => `${String(count).padStart(6)}  ${name}\n`).join("")}`;
  });
  return `\nSeed ${report.seed}: ${report.faults} faults in ${report.rounds} runs\n\n${sections.join("\n")}`;
}
