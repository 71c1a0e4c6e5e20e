/* Where released members lie, on 64-bit machines. These numbers never change: a new member goes at
 * the end of its record, and gets an entry here. */
#include "unit.h"

#define AT(member, offset) assert_int_equal(offsetof(SUBJECT, member), offset)

TEST(members_keep_their_places)
{
    if (sizeof(void *) != 8)
        skip();
/* clang-format off */
#define SUBJECT struct likwid_numbers
    AT(count, 0); AT(at, 8);
#undef SUBJECT
#define SUBJECT struct likwid_texts
    AT(count, 0); AT(at, 8);
#undef SUBJECT
#define SUBJECT struct likwid_host
    AT(name, 0); AT(architecture, 8); AT(is_guest, 16); AT(hypervisor, 24);
#undef SUBJECT
#define SUBJECT struct likwid_processor
    AT(name, 0); AT(type, 8); AT(short_name, 16); AT(vendor, 24); AT(implementer, 32);
    AT(family, 40); AT(model, 48); AT(stepping, 56); AT(revision, 64); AT(features, 72);
#undef SUBJECT
#define SUBJECT struct likwid_cpu
    AT(id, 0); AT(thread, 8); AT(core, 16); AT(die, 24); AT(socket, 32); AT(node, 40);
    AT(kind, 48); AT(available, 56);
#undef SUBJECT
#define SUBJECT struct likwid_core
    AT(id, 0); AT(cpus, 8);
#undef SUBJECT
#define SUBJECT struct likwid_core_kind
    AT(id, 0); AT(name, 8); AT(cpus, 16);
#undef SUBJECT
#define SUBJECT struct likwid_die
    AT(id, 0); AT(socket, 8); AT(cpus, 16);
#undef SUBJECT
#define SUBJECT struct likwid_socket
    AT(id, 0); AT(os_id, 8); AT(cpus, 16);
#undef SUBJECT
#define SUBJECT struct likwid_cache
    AT(level, 0); AT(type, 8); AT(size_bytes, 16); AT(line_bytes, 24); AT(ways, 32);
    AT(inclusive, 40); AT(cpus, 48);
#undef SUBJECT
#define SUBJECT struct likwid_node
    AT(id, 0); AT(total_bytes, 8); AT(free_bytes, 16); AT(cpus, 24); AT(distances, 40);
#undef SUBJECT
#define SUBJECT struct likwid_clock
    AT(nominal_hz, 0); AT(measured_hz, 8);
#undef SUBJECT
#define SUBJECT struct likwid_device
    AT(type, 0); AT(name, 8); AT(pci_address, 16); AT(pci_path, 24); AT(vendor_id, 40);
    AT(device_id, 48); AT(pcie_lanes, 56); AT(node, 64); AT(cpus, 72);
#undef SUBJECT
#define SUBJECT struct likwid_gpu_link
    AT(type, 0); AT(peer_type, 8); AT(peer_pci_address, 16); AT(count, 24);
#undef SUBJECT
#define SUBJECT struct likwid_gpu_instance
    AT(name, 0); AT(uuid, 8); AT(memory_bytes, 16); AT(multiprocessors, 24);
#undef SUBJECT
#define SUBJECT struct likwid_gpu
    AT(vendor, 0); AT(id, 8); AT(name, 16); AT(pci_address, 24); AT(partition, 32);
    AT(node, 40); AT(cpus, 48); AT(capability_major, 64); AT(capability_minor, 72);
    AT(memory_bytes, 80); AT(l2_bytes, 88); AT(simd_width, 96); AT(clock_hz, 104);
    AT(memory_clock_hz, 112); AT(memory_bus_bits, 120); AT(multiprocessors, 128);
    AT(max_threads_per_multiprocessor, 136); AT(max_threads_per_block, 144);
    AT(max_block_dimensions, 152); AT(max_grid_dimensions, 168);
    AT(registers_per_block, 184); AT(shared_bytes_per_block, 192); AT(constant_bytes, 200);
    AT(max_pitch_bytes, 208); AT(texture_alignment_bytes, 216);
    AT(surface_alignment_bytes, 224); AT(async_engines, 232); AT(ecc, 240);
    AT(integrated, 248); AT(maps_host_memory, 256); AT(unified_addressing, 264);
    AT(driver_version, 272); AT(uuid, 280); AT(device_file, 288); AT(pcie_generation, 296);
    AT(pcie_lanes, 304); AT(pcie_max_generation, 312); AT(pcie_max_lanes, 320);
    AT(links, 328); AT(instances, 344); AT(chip, 360);
#undef SUBJECT
#define SUBJECT struct likwid_papi_cache
    AT(type, 0); AT(size_bytes, 8); AT(line_bytes, 16); AT(num_lines, 24);
    AT(associativity, 32);
#undef SUBJECT
#define SUBJECT struct likwid_papi_level
    AT(num_caches, 0); AT(cache, 8);
#undef SUBJECT
#define SUBJECT struct likwid_papi_cpu
    AT(name, 0); AT(cpuid_family, 8); AT(cpuid_model, 16); AT(cpuid_stepping, 24);
    AT(sockets, 32); AT(numas, 40); AT(cores, 48); AT(threads, 56); AT(cache_levels, 64);
    AT(clevel, 72); AT(numa_memory_kib, 80); AT(numa_affinity, 96);
    AT(num_threads_per_numa, 112);
#undef SUBJECT
#define SUBJECT struct likwid_error
    AT(status, 0); AT(message, 4);
#undef SUBJECT
    /* clang-format on */
}

TEST(what_callers_hold_keeps_its_size_and_values)
{
    assert_int_equal(sizeof(struct likwid_error), 512);
    assert_int_equal(sizeof(struct likwid_numbers), 2 * sizeof(void *));
    assert_int_equal(sizeof(struct likwid_texts), 2 * sizeof(void *));
    const int values[] = {LIKWID_OK,
                          LIKWID_ERROR_SYSTEM,
                          LIKWID_ERROR_INPUT,
                          LIKWID_CPUS,
                          LIKWID_CORES,
                          LIKWID_CORE_KINDS,
                          LIKWID_DIES,
                          LIKWID_SOCKETS,
                          LIKWID_CACHES,
                          LIKWID_NODES,
                          LIKWID_DEVICES,
                          LIKWID_GPUS,
                          LIKWID_PROBE_CLOCK,
                          LIKWID_PROBE_DEVICES,
                          LIKWID_PROBE_GPUS,
                          LIKWID_PROBE_GPU_DETAILS,
                          LIKWID_PROBE_GPU_CHIPS};
    const int released[] = {0, 1, 2, 0, 1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 4, 8, 16};
    assert_memory_equal(values, released, sizeof released);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_keep_their_places),
        cmocka_unit_test(what_callers_hold_keeps_its_size_and_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
