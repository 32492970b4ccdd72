count, total = map(int, input().split())
seen = {}
for place, value in enumerate(map(int, input().split()), 1):
    if total - value in seen:
        print(seen[total - value], place)
        break
    seen[value] = place
else:
    print("none")
