# What the syntax target's probes and events refer to: a program, two machines' sysfs, and a tracefs.
set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)

set(probed_source ${PROJECT_SOURCE_DIR}/tests/programs/probe/values.c)
add_custom_command(OUTPUT ${fixtures}/values DEPENDS ${probed_source}
                   COMMAND ${CMAKE_C_COMPILER} -O2 -gdwarf-4 -o ${fixtures}/values ${probed_source})

function(make_up folder)
  while(ARGN)
    list(POP_FRONT ARGN name text)
    file(WRITE ${fixtures}/${folder}/${name} "${text}\n")
  endwhile()
endfunction()

set(devices bus/event_source/devices)
make_up(plain/${devices}/cpu type 4 format/event config:0-7,32-35 format/umask config:8-15
        format/ldlat config1:0-15 events/mem-loads event=0xcd,umask=0x1,ldlat=3 events/open event=0x10,umask=?)
foreach(number 0 1)
  make_up(plain/${devices}/uncore_imc_${number} type 1${number} cpumask 0,8 format/event config:0-7
          events/reads event=4 events/reads.scale 6.1e-5 events/reads.unit MiB)
endforeach()
make_up(hybrid/${devices} cpu_core/type 4 cpu_core/cpus 0-7 cpu_atom/type 8 cpu_atom/cpus 8-15)
make_up(tracefs/events/sched sched_switch/id 300 sched_wakeup/id 301)
