"""The PMUs that Linux offers on several CPUs, for the stand-in."""

from dataclasses import dataclass, field


@dataclass
class Pmu:
    name: str
    formats: dict
    counters: int
    events: dict = field(default_factory=dict)  # the files of events/
    shared: bool = True
    socket: int = None  # of a shared unit that only one socket has
    half: int = None  # of the CPUs, for a kind of core
    generic: dict = field(default_factory=dict)  # the raw code of each PERF_COUNT_HW_* id
    traits: list = field(default_factory=list)  # (trait, mask, value): see standin.c
    caps: dict = field(default_factory=dict)  # the files of caps/


@dataclass
class Model:
    vendor: str
    family: int
    model: int
    stepping: int
    name: str
    pmus: list
    arm: dict = None  # the lines of /proc/cpuinfo that take the place of the x86 ones


EVERY_BIT = 2**64 - 1
ALL_CPUS = -1  # in place of a half
BASIC = {"event": "config:0-7", "umask": "config:8-15"}
CORE = {**BASIC, "edge": "config:18", "inv": "config:23", "cmask": "config:24-31"}
GENERIC_NAMES = ["cpu-cycles", "instructions", "cache-references", "cache-misses",
                 "branch-instructions", "branch-misses", "bus-cycles", "stalled-cycles-frontend",
                 "stalled-cycles-backend", "ref-cycles"]
TOPDOWN = {"slots": 0x400, "topdown-retiring": 0x8000, "topdown-bad-spec": 0x8100,
           "topdown-fe-bound": 0x8200, "topdown-be-bound": 0x8300}
TOPDOWN_LEVEL_2 = {"topdown-heavy-ops": 0x8400, "topdown-br-mispredict": 0x8500,
                   "topdown-fetch-lat": 0x8600, "topdown-mem-bound": 0x8700}
# Events that only counters 0-3 can count.
ICELAKE_NARROW = [0x51, 0xf0, 0xf1, 0xf2, 0x08, 0x49, 0x85]
SAPPHIRE_NARROW = [0x51, 0x23, 0x25, 0x26, 0x11, 0x12, 0x13]


def terms(codes, scale=None, unit=None):
    files = {name: f"event={code & 0xff:#04x}" + (f",umask={code >> 8:#04x}" if code >> 8 else "")
             for name, code in codes.items()}
    for name in codes if scale else []:
        files.update({f"{name}.scale": scale, f"{name}.unit": unit})
    return files


def exactly(trait, codes):
    return [(trait, EVERY_BIT, code) for code in codes]


def core(name, formats, counters, generic, named=(), **more):
    codes = {GENERIC_NAMES[number]: code for number, code in generic.items()} | dict(named)
    return Pmu(name, formats, counters, terms(codes), shared=False, generic=generic, **more)


def intel_core(counters, narrow=(), topdown=False, name="cpu", formats=(), half=None):
    generic = {0: 0x3c, 1: 0xc0, 2: 0x4f2e, 3: 0x412e, 4: 0xc4, 5: 0xc5, 6: 0x13c, 9: 0x300}
    traits = exactly("fixed", [0xc0, 0x3c, 0x300]) + [("narrow", 0xff, code) for code in narrow]
    if topdown:
        traits += exactly("fixed", [0x400]) + exactly("slots", [0x400])
        traits += [("topdown", EVERY_BIT & ~0x700, 0x8000)]
    formats = {**CORE, "offcore_rsp": "config1:0-63", **dict(formats)}
    shares = TOPDOWN | ({} if narrow is ICELAKE_NARROW else TOPDOWN_LEVEL_2)
    return core(name, formats, counters, generic, shares if topdown else {}, traits=traits,
                half=half)


def amd_core():
    generic = {0: 0x76, 1: 0xc0, 2: 0xff60, 3: 0x964, 4: 0xc2, 5: 0xc3, 7: 0xa9}
    return core("cpu", {**CORE, "event": "config:0-7,32-35"}, 6, generic,
                traits=[("paired", 0xf000000ff, 0x03)])


def controllers(count, codes, umask="config:8-15"):
    events = terms(codes, "6.103515625e-5", "MiB")
    return [Pmu(f"uncore_imc_{n}", {**BASIC, "umask": umask}, 4, events) for n in range(count)]


def free_running(count, codes):
    events = terms(codes, "6.103515625e-5", "MiB")
    return [Pmu(f"uncore_imc_free_running_{n}", BASIC, 16, events,
                traits=exactly("valid", codes.values())) for n in range(count)]


def power(**domains):
    codes = {f"energy-{name}": code for name, code in domains.items()}
    return Pmu("power", {"event": "config:0-7"}, 16,
               terms(codes, "2.3283064365386962890625e-10", "Joules"),
               traits=exactly("valid", codes.values()))


def zen(fabric, fabric_counters, channels_per_socket, sockets):
    umc = {"event": "config:0-7", "rdwrmask": "config:8-9"}
    return [amd_core(), power(pkg=2), Pmu("amd_l3", BASIC, 6),
            Pmu("amd_df", fabric, fabric_counters),
            *(Pmu(f"amd_umc_{n}", umc, 4, socket=n // channels_per_socket)
              for n in range(channels_per_socket * sockets))]


def uncore(name, count, umask="config:8-15,32-55"):
    return [Pmu(f"uncore_{name}_{n}", {**BASIC, "umask": umask}, 4) for n in range(count)]


def hybrid(model, name, small="cpu_atom", counters=8, formats=()):
    return Model("GenuineIntel", 6, model, 4, name, [
        intel_core(counters, SAPPHIRE_NARROW * (counters == 8), topdown=True, name="cpu_core",
                   formats=formats, half=0),
        intel_core(8, name=small, half=1), power(cores=1, pkg=2, gpu=4),
        *free_running(2, {"data_total": 0x10ff, "data_read": 0x20ff, "data_write": 0x30ff})])


def arm(implementer, part, slots, *units):
    cores = Pmu("armv8_pmuv3_0", {"event": "config:0-15"}, 6, shared=False, half=ALL_CPUS,
                traits=exactly("fixed", [0x11]), caps={"slots": f"{slots:#010x}"})
    return Model("", 0, 0, 0, "", [cores, *units],
                 {"CPU implementer": hex(implementer), "CPU variant": "0x0", "CPU part": hex(part),
                  "CPU revision": 0})


def mesh(events):
    """The kernel names the events of the home nodes that the mesh has: (type, id, occupid)."""
    formats = {"type": "config:0-15", "eventid": "config:16-26", "occupid": "config:27-30"}
    text = "type={:#x},eventid={:#x},occupid={:#x}"
    return Pmu("arm_cmn_0", formats, 4, {name: text.format(*code) for name, code in events.items()})


def more_models():
    """For the tests of their own CPU files; what holds for every model is tested on models()."""
    dmc = {"event": "config2:3-8", "clkdiv2": "config2:9"}
    return {
        "xeon-max": Model("GenuineIntel", 6, 0x8f, 8, "Intel(R) Xeon(R) CPU Max 9480", [
            intel_core(8, SAPPHIRE_NARROW, topdown=True), *uncore("imc", 2), *uncore("hbm", 2),
            *uncore("upi", 2)]),
        "sierra": Model("GenuineIntel", 6, 0xaf, 3, "Intel(R) Xeon(R) 6780E", [intel_core(8)]),
        "meteor": hybrid(0xaa, "Intel(R) Core(TM) Ultra 7 155H"),
        # Of the three kinds of core, the middle one is left out, since two CPUs must do.
        "arrow": hybrid(0xc5, "Intel(R) Core(TM) Ultra 9 285H", "cpu_lowpower", 10,
                        {"umask": "config:8-15,40-47"}),
        "n2": arm(0x41, 0xd49, 5, mesh({"hnf_mc_reqs": (5, 0xd, 0), "hnf_mc_retries": (5, 0xc, 0)}),
                  *(Pmu(f"arm_dmc620_10008c{n}00", dmc, 1) for n in (0, 4))),
        "n3": arm(0x41, 0xd8e, 5, mesh({
            "hns_mc_reqs_local_sn": (0x200, 0xd, 1), "hns_mc_reqs_remote_sn": (0x200, 0x3b, 1),
            "hns_mc_retries_local": (0x200, 0xc, 0), "hns_mc_retries_remote": (0x200, 0x3a, 0)})),
        "ampere": arm(0xc0, 0xac3, 4),
    }


def models(sockets):
    """Each has two memory controllers a socket, which is enough to show that they are summed."""
    wide = "config:8-15,32-55"
    zen3_fabric = {"event": "config:0-7,32-35,59-60", "umask": "config:8-15"}
    zen4_fabric = {"event": "config:0-7,32-37", "umask": "config:8-15,24-27"}
    intel, amd = "GenuineIntel", "AuthenticAMD"
    return {
        "skylake": Model(intel, 6, 0x55, 4, "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz", [
            intel_core(4, formats={"any": "config:21"}), power(pkg=2, ram=3),
            *controllers(2, {"cas_count_read": 0x304, "cas_count_write": 0xc04})]),
        "icelake": Model(intel, 6, 0x6a, 6, "Intel(R) Xeon(R) Platinum 8360Y CPU @ 2.40GHz", [
            intel_core(8, ICELAKE_NARROW, topdown=True), power(pkg=2, ram=3),
            *controllers(2, {"cas_count_read": 0xf04, "cas_count_write": 0x3004}),
            *free_running(1, {"read": 0x20ff, "write": 0x21ff})]),
        # As under Linux 6.1, which names no events of these controllers.
        "sapphire": Model(intel, 6, 0x8f, 8, "Intel(R) Xeon(R) Platinum 8470", [
            intel_core(8, SAPPHIRE_NARROW, topdown=True), power(pkg=2, ram=3, psys=5),
            *controllers(2, {}, wide), *free_running(1, {"dclk": 0x10ff})]),
        # As under kernels whose cas_count_read sees only one of the two sub-channels.
        "granite": Model(intel, 6, 0xad, 1, "Intel(R) Xeon(R) 6972P", [
            intel_core(8, SAPPHIRE_NARROW, topdown=True),
            *controllers(2, {"cas_count_read": 0xcf05, "cas_count_write": 0xf005}, wide)]),
        "zen3": Model(amd, 0x19, 0x01, 1, "AMD EPYC 7763 64-Core Processor",
                      zen(zen3_fabric, 4, 0, sockets)),
        "zen4": Model(amd, 0x19, 0x11, 1, "AMD EPYC 9654 96-Core Processor",
                      zen(zen4_fabric, 16, 2, sockets)),
        "zen5": Model(amd, 0x1a, 0x02, 1, "AMD EPYC 9755 128-Core Processor",
                      zen(zen4_fabric, 16, 2, sockets)),
        "hybrid": Model(intel, 6, 0x97, 2, "12th Gen Intel(R) Core(TM) i9-12900K", [
            intel_core(8, SAPPHIRE_NARROW, topdown=True, name="cpu_core", half=0),
            intel_core(6, name="cpu_atom", half=1), power(cores=1, pkg=2, gpu=4),
            *(Pmu(f"uncore_imc_{n}", {"event": "config:0-7"}, 5) for n in range(2)),
            *free_running(2, {"data_total": 0x10ff, "data_read": 0x20ff, "data_write": 0x30ff})]),
        "unknown": Model(intel, 0x17, 0x42, 0, "Intel(R) Xeon(R) of the future", [
            intel_core(8), power(pkg=2),
            *controllers(2, {"cas_count_read": 0x1107, "cas_count_write": 0x2207})]),
    }
