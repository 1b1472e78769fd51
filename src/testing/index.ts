export { type JobHarness, jobContract } from "./job-contract.js";
export { type ContractCase, type SurfaceHarness, surfaceContract } from "./surface-contract.js";
