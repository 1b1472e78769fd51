export { type ContractCase, type SurfaceHarness, surfaceContract } from "./surface-contract.js";
