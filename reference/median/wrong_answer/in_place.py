def median(numbers):
    if not numbers:
        raise ValueError("no numbers")
    numbers.sort()
    middle = len(numbers) // 2
    return (numbers[middle] + numbers[~middle]) / 2
