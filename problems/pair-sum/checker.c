/* A checker in the testlib convention: checker INPUT OUTPUT ANSWER.
 * The answer only says whether a pair exists. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ACCEPTED, WRONG_ANSWER, MALFORMED, FAILED };
enum { MOST = 1000 };

static void finish(int code, const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(code);
}

static long place(const char *word, int count) {
    char *end;
    long value = strtol(word, &end, 10);
    if (*end != '\0' || value < 1 || value > count) finish(WRONG_ANSWER, "A place must be a number from 1 to N.");
    return value;
}

int main(int argc, char **argv) {
    if (argc < 4) finish(FAILED, "usage: checker INPUT OUTPUT ANSWER");
    FILE *input = fopen(argv[1], "r"), *output = fopen(argv[2], "r"), *answer = fopen(argv[3], "r");
    if (!input || !output || !answer) finish(FAILED, "A file cannot be opened.");

    int count;
    long long sum, values[MOST + 1];
    char expected[32], words[3][32];
    if (fscanf(input, "%d %lld", &count, &sum) != 2 || count > MOST) finish(FAILED, "The input is malformed.");
    for (int i = 1; i <= count; i++)
        if (fscanf(input, "%lld", &values[i]) != 1) finish(FAILED, "The input is too short.");
    if (fscanf(answer, "%31s", expected) != 1) finish(FAILED, "The answer is empty.");
    int exists = strcmp(expected, "none") != 0;

    int printed = fscanf(output, "%31s %31s %31s", words[0], words[1], words[2]);
    if (printed == 1 && strcmp(words[0], "none") == 0)
        finish(exists ? WRONG_ANSWER : ACCEPTED, exists ? "The output is `none`, but a pair exists." : "");
    if (printed != 2) finish(WRONG_ANSWER, "The output must be two places, or `none`.");
    long first = place(words[0], count), second = place(words[1], count);
    if (first == second) finish(WRONG_ANSWER, "The two places must differ.");
    if (values[first] + values[second] != sum) finish(WRONG_ANSWER, "The two numbers do not add up to S.");
    finish(exists ? ACCEPTED : FAILED, exists ? "" : "The answer says `none`, but this pair is right.");
}
