/*
 * A stand-in for NVIDIA's management library, after its reference manual. A GPU is the folder
 * $NVML_STANDIN/ADDRESS, with a file for each value and a folder migN for each slice. A value
 * without a file is not supported, and the text "error N" gives that error.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { UNINITIALIZED = 1, INVALID_ARGUMENT, NOT_SUPPORTED, NO_PERMISSION, NOT_FOUND = 6 };
enum { WRONG_VERSION = 25, RESERVED_BYTES = 500 << 20, MOST_HANDLES = 256, MOST_SLICES = 7 };

static char folders[MOST_HANDLES][256];
static size_t handle_count;
static int is_started;

static int text_of(const char *folder, const char *name, char *text, unsigned size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NOT_SUPPORTED;
    if (!fgets(text, (int)size, file))
        *text = '\0';
    fclose(file);
    text[strcspn(text, "\n")] = '\0';
    return strncmp(text, "error ", 6) == 0 ? (int)strtol(text + 6, NULL, 10) : 0;
}

static int wide_of(const char *folder, const char *name, unsigned long long *value)
{
    char text[32] = "";
    int error = text_of(folder, name, text, sizeof text);
    *value = strtoull(text, NULL, 10);
    return error;
}

static int narrow_of(const char *folder, const char *name, unsigned *value)
{
    unsigned long long wide;
    int error = wide_of(folder, name, &wide);
    *value = (unsigned)wide;
    return error;
}

static int handle_of(const char *parent, const char *name, char **handle)
{
    if (!is_started || handle_count == MOST_HANDLES)
        return UNINITIALIZED;
    *handle = folders[handle_count++];
    snprintf(*handle, sizeof *folders, "%s/%s", parent, name);
    char uuid[96];
    return access(*handle, F_OK) ? NOT_FOUND : text_of(*handle, "uuid", uuid, sizeof uuid);
}

int nvmlInit_v2(void)
{
    char text[32];
    int error = text_of(getenv("NVML_STANDIN"), "start", text, sizeof text);
    is_started = !error;
    return error;
}

const char *nvmlErrorString(int error)
{
    return error == 9 ? "Driver Not Loaded" : "Unknown Error";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, char **device)
{
    return handle_of(getenv("NVML_STANDIN"), address, device);
}

int nvmlDeviceGetMaxMigDeviceCount(const char *device, unsigned *count)
{
    *count = device ? MOST_SLICES : 0;
    return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(const char *device, unsigned index, char **slice)
{
    char name[16];
    snprintf(name, sizeof name, "mig%u", index);
    return handle_of(device, name, slice);
}

int nvmlDeviceGetGpuInstanceId(const char *slice, unsigned *id)
{
    return narrow_of(slice, "instance", id);
}

int nvmlDeviceGetUUID(const char *device, char *text, unsigned size)
{
    return text_of(device, "uuid", text, size);
}

int nvmlDeviceGetName(const char *device, char *text, unsigned size)
{
    return text_of(device, "name", text, size);
}

/* The percentages of the GPU and of its memory. */
int nvmlDeviceGetUtilizationRates(const char *device, unsigned rates[2])
{
    rates[1] = 1;
    return narrow_of(device, "percent", &rates[0]);
}

/* Total, free and used, of which the last includes what the driver reserves. */
int nvmlDeviceGetMemoryInfo(const char *device, unsigned long long memory[3])
{
    int error = wide_of(device, "bytes", &memory[2]);
    memory[0] = 80ULL << 30;
    memory[2] += RESERVED_BYTES;
    memory[1] = memory[0] - memory[2];
    return error;
}

/* The version, total, reserved, free and used. */
int nvmlDeviceGetMemoryInfo_v2(const char *device, unsigned long long memory[5])
{
    unsigned version;
    memcpy(&version, memory, sizeof version);
    if (version != 0x02000028)
        return WRONG_VERSION;
    int error = wide_of(device, "bytes", &memory[4]);
    memory[1] = 80ULL << 30;
    memory[2] = RESERVED_BYTES;
    memory[3] = memory[1] - memory[2] - memory[4];
    return error;
}

int nvmlDeviceGetTotalEnergyConsumption(const char *device, unsigned long long *energy)
{
    return wide_of(device, "millijoules", energy);
}

int nvmlDeviceGetPowerUsage(const char *device, unsigned *power)
{
    return narrow_of(device, "milliwatts", power);
}

int nvmlDeviceGetTemperature(const char *device, int sensor, unsigned *temperature)
{
    return sensor == 0 ? narrow_of(device, "celsius", temperature) : INVALID_ARGUMENT;
}

int nvmlDeviceGetClockInfo(const char *device, int clock, unsigned *frequency)
{
    return clock == 1 ? narrow_of(device, "megahertz", frequency) : INVALID_ARGUMENT;
}
