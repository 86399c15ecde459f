/* A crowd that steers apart, as a stand-in for a game. It writes each frame's CPU time in ms. */
#include <stdio.h>
#include <time.h>

enum { AGENTS = 4000, FRAMES = 60, NEIGHBOURS = 24 };

static float position[AGENTS];

static void step(void) {
    for (int agent = 0; agent < AGENTS; agent++) {
        float push = 0;
        for (int n = 1; n <= NEIGHBOURS; n++) {
            float gap = position[agent] - position[(agent + n) % AGENTS];
            push += gap / (1 + gap * gap);
        }
        position[agent] += 0.01f * push;
    }
}

int main(int argc, char **argv) {
    FILE *samples = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!samples) {
        fputs("usage: crowd SAMPLES_FILE\n", stderr);
        return 1;
    }
    for (int agent = 0; agent < AGENTS; agent++) {
        position[agent] = (float)(agent * 37 % 101);
    }
    fputs("frame_ms\n", samples);
    for (int frame = 0; frame < FRAMES; frame++) {
        clock_t start = clock();
        step();
        fprintf(samples, "%.4f\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    return fclose(samples) != 0;
}
