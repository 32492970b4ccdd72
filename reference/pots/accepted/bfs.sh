# Breadth-first search with the shell's built-in commands alone.
read -r a b c
declare -A path=(["0 0"]="")
queue=("0 0")
for ((head = 0; head < ${#queue[@]}; head++)); do
    state=${queue[head]}
    x=${state% *} y=${state#* }
    if ((x == c || y == c)); then
        read -ra steps <<< "${path[$state]}"
        printf '%s\n' "${#steps[@]}" "${steps[@]}"
        exit
    fi
    right=$((x < b - y ? x : b - y)) left=$((y < a - x ? y : a - x))
    for move in "FILL(1):$a $y" "FILL(2):$x $b" "DROP(1):0 $y" "DROP(2):$x 0" \
        "POUR(1,2):$((x - right)) $((y + right))" "POUR(2,1):$((x + left)) $((y - left))"; do
        next=${move#*:}
        if [[ ! -v path[$next] ]]; then
            path[$next]="${path[$state]} ${move%:*}"
            queue+=("$next")
        fi
    done
done
echo impossible
