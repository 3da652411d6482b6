/* What speexdsp's configure would generate. */
#include "speex_config_types.h"
