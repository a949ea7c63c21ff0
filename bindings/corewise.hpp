// For C++11 and later: a scope guard for regions, and owners of the C interface's objects.
#ifndef COREWISE_COREWISE_HPP
#define COREWISE_COREWISE_HPP

#include <memory>
#include <string>
#include <utility>

#include <corewise/machine.h>
#include <corewise/marker.h>
#include <corewise/monitor.h>
#include <corewise/placement.h>

namespace corewise
{

enum class scope { thread, process };

// Counts a region from here to the end of the block, however that is left. With
// -DCOREWISE_DISABLE it does nothing.
class region
{
  public:
    // The text must outlive the guard.
    explicit region(const char *name, scope counted = scope::thread) noexcept : name_(name)
    {
        start(counted);
    }

    explicit region(std::string name, scope counted = scope::thread) noexcept
        : kept_(std::move(name)), name_(kept_.c_str())
    {
        start(counted);
    }

    region(const region &) = delete;
    region &operator=(const region &) = delete;

    ~region()
    {
        CW_REGION_STOP(name_);
    }

    // As cw_region_declare().
    void declare(uint64_t flops, uint64_t bytes) const noexcept
    {
        CW_REGION_DECLARE(name_, flops, bytes);
    }

  private:
    void start(scope counted) const noexcept
    {
        if (counted == scope::process)
            CW_REGION_START_PROCESS(name_);
        else
            CW_REGION_START(name_);
    }

    std::string kept_;
    const char *name_;
};

struct release {
    // clang-format off
    void operator()(cw_counters *set) const noexcept { cw_counters_close(set); }
    void operator()(cw_machine *machine) const noexcept { cw_machine_free(machine); }
    void operator()(cw_monitor *monitor) const noexcept { cw_monitor_close(monitor); }
    void operator()(cw_result *result) const noexcept { cw_result_free(result); }
    void operator()(cw_snapshot *snapshot) const noexcept { cw_snapshot_free(snapshot); }
    void operator()(cw_table *table) const noexcept { cw_table_free(table); }
    // clang-format on
};

// Frees an object of the C interface: corewise::owner<cw_table> owned(table);
template <typename object> using owner = std::unique_ptr<object, release>;

} // namespace corewise

#endif
