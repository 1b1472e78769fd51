/** Begins each message that an agent is given in the middle of a turn. */
export const STEERING_HEAD = "A message from the operator of this task:\n";
