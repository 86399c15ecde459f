/* A crowd that steers apart and then moves, as a stand-in for a game. It writes the CPU time of each
   frame in ms, and of each of its two systems as a profiler marker. */
#include <stdio.h>
#include <time.h>

enum { AGENTS = 4000, FRAMES = 60 };
enum { NEIGHBOURS = 24 };
enum { WORLD_SIZE = 101 };

static float position[AGENTS], push[AGENTS];

static void steer(void) {
    for (int agent = 0; agent < AGENTS; agent++) {
        push[agent] = 0;
        for (int n = 1; n <= NEIGHBOURS; n++) {
            float gap = position[agent] - position[(agent + n) % AGENTS];
            push[agent] += gap / (1 + gap * gap);
        }
    }
}

static void move(void) {
    for (int agent = 0; agent < AGENTS; agent++) {
        position[agent] += 0.01f * push[agent];
    }
}

static double milliseconds_in(void (*system)(void)) {
    clock_t start = clock();
    system();
    return 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void write_series(FILE *file, const char *before, const char *name, const double *values) {
    fprintf(file, "%s\"%s\": [", before, name);
    for (int frame = 0; frame < FRAMES; frame++) {
        fprintf(file, "%s%.4f", frame ? ", " : "", values[frame]);
    }
    fputs("]", file);
}

int main(int argc, char **argv) {
    FILE *samples = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!samples) {
        fputs("usage: crowd SAMPLES_FILE\n", stderr);
        return 1;
    }
    for (int agent = 0; agent < AGENTS; agent++) {
        position[agent] = (float)(agent * 37 % WORLD_SIZE);
    }
    double frame_ms[FRAMES], steer_ms[FRAMES], move_ms[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        steer_ms[frame] = milliseconds_in(steer);
        move_ms[frame] = milliseconds_in(move);
        frame_ms[frame] = steer_ms[frame] + move_ms[frame];
    }
    write_series(samples, "{", "frame_ms", frame_ms);
    write_series(samples, ",\n", "marker/Crowd.Steer", steer_ms);
    write_series(samples, ",\n", "marker/Crowd.Move", move_ms);
    fputs("}\n", samples);
    return fclose(samples) != 0;
}
