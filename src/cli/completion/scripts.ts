// Each script hands the line up to the cursor to `paneward completion`. The reply's first line is `files` or
// `words`, and the others are the candidates, in the form that the shell wants.

export const SCRIPTS = {
  bash: `_paneward() {
  local kind word
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r word; do COMPREPLY+=("$word"); done
  } < <(command paneward completion bash --line "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  if [[ $kind == files ]]; then compopt -o default 2>/dev/null; fi
}
complete -F _paneward paneward`,

  zsh: `#compdef paneward
_paneward() {
  local -a lines found
  lines=("\${(@f)$(command paneward completion zsh --line "\${(j: :)words[1,CURRENT]}" 2>/dev/null)}")
  found=("\${(@)lines[2,-1]}")
  if [[ $lines[1] == files ]]; then _files; else _describe paneward found; fi
}
if [[ $funcstack[1] == _paneward ]]; then _paneward "$@"; else compdef _paneward paneward; fi`,

  fish: `function __paneward_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l lines (command paneward completion fish --line "$line" 2>/dev/null)
    if test "$lines[1]" = files
        __fish_complete_path (commandline --current-token)
    else if set -q lines[2]
        printf '%s\\n' $lines[2..-1]
    end
end
complete --command paneward --no-files --arguments '(__paneward_complete)'`,
};

export type Shell = keyof typeof SCRIPTS;
