#include <stdio.h>

int main(int count, char **names) {
    int lines = 0;
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(names[i], "r");
        if (!file) return 1;
        int last = '\n';
        for (int letter; (letter = fgetc(file)) != EOF; last = letter) lines += letter == '\n';
        lines += last != '\n';
        fclose(file);
    }
    printf("%d\n", lines);
    return 0;
}
