/* The entry of pin-machine.so: runs a program whose placement needs the machine's topology. */
#include "request.h"

int pin_module_main(const struct pin_request *request)
{
    static struct cw_machine *machine;
    voice = request->voice;
    struct placement placement = resolve_request(request, &machine);
    become_program(request, &placement);
}
