import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { programOf } from "./install.js";

const KEY = "made-up-key";

function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
}

function piAccount(command) {
  return ({ home, url }) => {
    const scripted = {
      baseUrl: url,
      api: "anthropic-messages",
      apiKey: KEY,
      models: [{ id: "m", contextWindow: 1e6 }],
    };
    write(join(home, ".pi/agent/models.json"), { providers: { scripted } });
    write(join(home, ".pi/agent/settings.json"), {
      defaultProvider: "scripted",
      defaultModel: "m",
      retry: { baseDelayMs: 50 },
    });
    return {
      extends: "pi",
      command,
      env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
    };
  };
}

/**
 * Each sets an agent up in the throwaway `home`, with a made-up key and the API at `url`, trusting the folder
 * `trusted` if there is one. It gives the agent's entry for a team file.
 */
export const ACCOUNTS = {
  claude({ home, url, trusted }) {
    const projects = trusted ? { [trusted]: { hasTrustDialogAccepted: true } } : {};
    write(join(home, ".claude.json"), { hasCompletedOnboarding: true, projects });
    const env = {
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_OAUTH_TOKEN: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    };
    return { extends: "claude", command: [programOf("claude")], env };
  },
  codex({ home, url, trusted }) {
    const config = [
      'model = "scripted-model"',
      'model_provider = "scripted"',
      "check_for_update_on_startup = false",
      "analytics = { enabled = false }",
      "features = { plugins = false, apps = false }",
      "[model_providers.scripted]",
      'name = "scripted"',
      `base_url = "${url}/v1"`,
      'env_key = "SCRIPTED_KEY"',
      'wire_api = "responses"',
      ...(trusted ? [`[projects.${JSON.stringify(trusted)}]`, 'trust_level = "trusted"'] : []),
    ];
    write(join(home, ".codex/config.toml"), `${config.join("\n")}\n`);
    return { extends: "codex", command: [process.execPath, programOf("codex")], env: { SCRIPTED_KEY: KEY } };
  },
  pi: piAccount([programOf("node24"), programOf("pi")]),
  oldPi: piAccount([process.execPath, programOf("oldPi")]),
  gemini({ home, url }) {
    write(join(home, ".gemini/settings.json"), {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    });
    return {
      command: [process.execPath, programOf("gemini")],
      env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },
};
