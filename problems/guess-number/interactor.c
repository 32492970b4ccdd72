/* An interactor in the ICPC convention: interactor INPUT ANSWER FEEDBACK_DIR.
 * The input is the number, or 0 for one that dodges every guess for as long as it can. */
#include <stdio.h>
#include <stdlib.h>

enum { ACCEPTED = 42, WRONG_ANSWER = 43, FAILED = 1 };
enum { LARGEST = 1000, GUESSES = 10 };

static int reject(const char *feedback, const char *message) {
    char path[4096];
    snprintf(path, sizeof path, "%s/judgemessage.txt", feedback);
    FILE *file = fopen(path, "w");
    if (!file || fputs(message, file) < 0 || fclose(file) != 0) return FAILED;
    return WRONG_ANSWER;
}

int main(int argc, char **argv) {
    FILE *input = argc < 4 ? NULL : fopen(argv[1], "r");
    long number;
    if (!input || fscanf(input, "%ld", &number) != 1 || number < 0 || number > LARGEST) return FAILED;
    long low = number ? number : 1, high = number ? number : LARGEST;

    char word[32], *end;
    for (int turn = 0; turn < GUESSES; turn++) {
        if (scanf("%31s", word) != 1) return reject(argv[3], "The program stopped guessing.");
        long guess = strtol(word, &end, 10);
        if (*end != '\0' || guess < 1 || guess > LARGEST)
            return reject(argv[3], "A guess must be a number from 1 to 1000.");
        if (low == guess && high == guess) {
            puts("correct");
            fflush(stdout);
            return scanf("%31s", word) == 1 ? reject(argv[3], "The program went on after `correct`.") : ACCEPTED;
        }
        int is_higher = high - guess > guess - low;
        if (is_higher && guess >= low) low = guess + 1;
        if (!is_higher && guess <= high) high = guess - 1;
        puts(is_higher ? "higher" : "lower");
        fflush(stdout);
    }
    return reject(argv[3], "The number was not found in 10 guesses.");
}
