#pragma once

/* Where control goes after an instruction. Jumps and returns may be conditional. */
enum hl_flow { HL_FLOW_NEXT, HL_FLOW_JUMP, HL_FLOW_CALL, HL_FLOW_RETURN };
