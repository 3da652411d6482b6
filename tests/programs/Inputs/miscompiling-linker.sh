#!/bin/sh
# Stands in for ld.funcspec. It claims nine clones, and from the sixth on the program is wrong.
clones=9
for word; do
  case $word in
  --funcspec=limit=*) clones=$((${word##*=} < clones ? ${word##*=} : clones)) ;;
  --funcspec=report=*) report=${word##*=} ;;
  esac
  [ "${previous-}" = -o ] && output=$word
  previous=$word
done

entries=$(seq -s , -f '{"symbol": "f.funcspec.%g", "kind": "function", "guarded": false}' "$clones")
echo "{\"clones\": [$entries]}" >"$report"
if [ "$clones" -lt 6 ]; then
  cp "$RIGHT_PROGRAM" "$output"
else
  cp /bin/true "$output"
fi
