#define STEPS 600
#define HOURS 4096

extern double rain[HOURS];
extern double level;

void makeWeather(unsigned seed);
void advance(int step);
