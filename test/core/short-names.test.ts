import { expect, test } from "vitest";
import { shortName } from "../../src/core/dashboard/short-names.js";

test.each([
  ["build test", "build test"],
  ["a-name-that-shares-nothing b", "a-name-that-shares-nothing b"],
  ["port-packages-acme-billing port-packages-acme-auth", "port-…acme-billing port-…acme-auth"],
  ["port-packages-acme-notifications port-packages-acme-ui", "port-…notifications port-…acme-ui"],
  ["portPackagesAcmeBilling portPackagesAcmeAuthors", "port…AcmeBilling port…AcmeAuthors"],
  [
    "port-packages-a-service-api port-packages-a-service-web port-packages-b-service-api port-packages-b-service-web",
    "port-…a-service-api port-…a-service-web port-…b-service-api port-…b-service-web",
  ],
  ["port-packages-acme-billing port-packages-acme-billing-2", "port-…acme-billing port-…acme-billing-2"],
])("in 20 columns, %s are %s", (ids, expected) => {
  const names = ids.split(" ");
  expect(names.map((name) => shortName(name, names, (text) => text.length <= 20)).join(" ")).toBe(expected);
});
