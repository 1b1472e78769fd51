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
  gemini({ home, url, trusted }) {
    write(join(home, ".gemini/settings.json"), {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    });
    return {
      extends: "gemini",
      command: [process.execPath, programOf("gemini")],
      model: "gemini-2.5-pro",
      env: {
        GEMINI_API_KEY: KEY,
        GOOGLE_GEMINI_BASE_URL: url,
        ...(trusted && { GEMINI_CLI_TRUST_WORKSPACE: "true" }),
      },
    };
  },
  opencode({ home, url }) {
    const scripted = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: KEY },
      models: { m: { cost: { input: 1000, output: 2000 } } },
    };
    write(join(home, ".config/opencode/opencode.json"), {
      model: "scripted/m",
      enabled_providers: ["scripted"],
      share: "disabled",
      provider: { scripted },
    });
    return {
      extends: "opencode",
      command: [programOf("opencode")],
      env: {
        // It installs a package for plugins as it starts.
        npm_config_offline: "true",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      },
    };
  },
  qwen({ home, url }) {
    write(join(home, ".qwen/settings.json"), {
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      // Its side requests carry tools, and would be taken for the conversation's.
      ui: { enableFollowupSuggestions: false },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
    });
    return {
      extends: "qwen",
      command: [programOf("node24"), programOf("qwen")],
      env: { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "scripted-model" },
    };
  },
};
