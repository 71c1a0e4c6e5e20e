/* Hashes that tell things apart; they withstand no attacker. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_mix(uint64_t hash, uint64_t value);
uint64_t hash_bytes(const char *bytes, size_t length);
