/** The variables by which a multiplexer tells its panes where they are. */
export const MULTIPLEXER_VARIABLES = /^(TMUX|TMUX_PANE|HERDR_\w+)$/;
