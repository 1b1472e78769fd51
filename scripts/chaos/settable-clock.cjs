// The chaos run puts this at the start of each of paneward's programs, in its own copy of the build.
// In a round that has the file `clock`, that file says how far the wall clock has been set.
{
  const { existsSync, readFileSync } = require("node:fs");
  const file = `${process.env.TMPDIR}/../clock`;
  if (existsSync(file)) {
    const realNow = Date.now;
    Date.now = () => realNow() + Number(readFileSync(file, "utf8"));
    globalThis.Date = new Proxy(Date, {
      construct: (Real, given) => new Real(...(given.length > 0 ? given : [Real.now()])),
    });
  }
}
