# Options are read from --help, so that they are those of the installed program.
_otter_graph() {
  local word=${COMP_WORDS[COMP_CWORD]} subcommand=() choices=
  case ${COMP_WORDS[1]} in
  validate | stats | diff | scale | explore | record) ((COMP_CWORD > 1)) && subcommand=("${COMP_WORDS[1]}") ;;
  esac
  case ${subcommand[0]:-convert}:${COMP_WORDS[COMP_CWORD - 1]} in
  convert:-T | convert:--format) choices="dot graphml graphmlz svg png pdf html json perfetto folded sqlite" ;;
  convert:--only) choices="critical serial" ;;
  convert:--view | explore:--view) choices="graph tree constructs dependences" ;;
  convert:--color | explore:--color) choices="kind work construct" ;;
  validate:--format) choices="text json junit" ;;
  *)
    if [[ $word == -* ]]; then
      choices=$("${COMP_WORDS[0]}" "${subcommand[@]}" --help |
        sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
    elif ((COMP_CWORD == 1)); then
      choices="validate stats diff scale explore record"
    fi
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  # The first word may be a trace as well as a command.
  if ((COMP_CWORD == 1)); then
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}
complete -o default -o filenames -F _otter_graph otter-graph
