! Fixed-form source with constants in DATA, and an event in both ways.
      program rates
      implicit none
#include "fpapi.h"
      integer set, code, check
      integer*8 count, cycles, reference
      real wall, cpu, rate
      data set, code /PAPI_NULL, PAPI_DP_OPS/
#ifdef BY_VALUE
#define EVENT(code) %val(code)
#else
#define EVENT(code) code
#endif
      call PAPIF_flops_rate(EVENT(code), wall, cpu, count, rate, check)
      print *, set, check
      call PAPIF_flips_rate(EVENT(code), wall, cpu, count, rate, check)
      print *, check
      call PAPIF_epc(EVENT(0), wall, cpu, reference, cycles, count,
     &               rate, check)
      print *, check
      end
