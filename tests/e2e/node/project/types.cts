import kit = require("agent-emulators");

kit.emulate() satisfies Promise<kit.Emulation>;
