import { PanewardError } from "../core/errors.js";
import { foldId } from "../core/id-clash.js";
import { memberSpec } from "../core/member-spec.js";
import { nameMembers, type Pairing, partnersFor } from "../core/members.js";
import type { TaskSpec } from "../core/team.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import { globItems } from "./glob.js";

/** The tasks of those groups of a team whose items are known before the run. */
export class KnownMembers {
  readonly #scope: Scope;
  readonly #takenIds: Set<string>;
  readonly #byGroup = new Map<string, TaskSpec[]>();
  readonly #byId = new Map<string, TaskSpec>();

  constructor(scope: Scope) {
    this.#scope = scope;
    this.#takenIds = new Set([...scope.taskIds()].map(foldId));
  }

  specOf(id: string): TaskSpec | undefined {
    return this.#byId.get(id);
  }

  of(groupId: string): TaskSpec[] | undefined {
    return this.#byGroup.get(groupId);
  }

  /**
   * The group's items, or null if they are known only later. An earlier task may make the files that a glob matches.
   */
  #itemsOf({ each, needs, after }: TaskSpec): string[] | null {
    if (!each?.pairs.every((id) => this.#byGroup.has(id)) || "from" in each.source) return null;
    if ("list" in each.source) return each.source.list;
    const waits = after !== undefined || needs.some((id) => !each.pairs.includes(id));
    return waits ? null : globItems(each.source.glob, this.#scope.baseDir);
  }

  #pairing(pairs: string[]): Pairing {
    const idsOf = (group: string): [string, string][] =>
      (this.of(group) ?? []).map(({ id, member }) => [member?.item ?? "", id]);
    return new Map(pairs.map((group) => [group, new Map(idsOf(group))]));
  }

  /**
   * Makes the group's tasks if its items are known, and gives the group's final definition.
   * Expand the groups that this group needs first.
   */
  expand(draft: Draft, group: TaskSpec): TaskSpec {
    const scope = this.#scope;
    const items = this.#itemsOf(group);
    if (!items || !group.each) return group;
    const pairing = this.#pairing(group.each.pairs);
    let members: TaskSpec[] = [];
    try {
      members = nameMembers(group.id, items, { takenIds: this.#takenIds, pairing }).map((member) =>
        memberSpec(group, member, partnersFor(member.item, pairing)),
      );
    } catch (error) {
      if (!(error instanceof PanewardError)) throw error;
      scope.problems.add(placeOfKey(draft, "each", scope).line, error.message, error.remedy);
      return group;
    }
    this.#byGroup.set(group.id, members);
    for (const member of members) {
      this.#byId.set(member.id, member);
      scope.files.checkFolder(member.cwd, () => placeOfKey(draft, "cwd", scope));
    }
    const each = { ...group.each, size: members.length };
    if (members.length === 0) return { ...group, each };
    const { after: _after, ...rest } = group;
    return { ...rest, each, needs: members.map(({ id }) => id) };
  }
}
