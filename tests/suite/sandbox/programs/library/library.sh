# Reads the name of a kind of built-in command, uses it, and prints `done`.
read -r part
case $part in
    "text") read -r first _ <<< "a b" && [[ $first =~ ^a$ ]] ;;
    "signals") trap 'seen=1' USR1 && kill -USR1 $$ && ((seen)) ;;
    "limits") ulimit -a > /dev/null && ulimit -c 0 && times >&2 ;;
    "zones") TZ=Europe/Berlin printf -v hour '%(%H)T' 0 && [ "$hour" = 01 ] ;;
    *) false ;;
esac && echo "done"
