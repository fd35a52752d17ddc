import type { Component } from 'outrigger/xila';
import { type Check, startsWith } from './check.js';
import { DEBUG_SYMBOLS, MEMORY_DUMP } from './rules.js';

const ELF = '\x7fELF';
const MACH_O = ['\xcf\xfa\xed\xfe', '\xce\xfa\xed\xfe'];

export const symbolFile: Check = {
  suspects: ({ name, tags }) => tags.includes('binary') && /\.(?:pdb|debug|dbg|dwo|dwp)$/.test(name),
  // Protein structures and Palm databases end in .pdb too. "BSJB" opens the portable symbols of .NET.
  confirm: (component) => (startsWith(component, 'Microsoft C/C++ ', 'BSJB', ELF) ? DEBUG_SYMBOLS : undefined),
};

const IN_BUNDLE = /(?<=\.dSYM)\/Contents\/Resources\/DWARF\/[^/]+$/i;

export const symbolBundle: Check = {
  suspects: ({ path }) => IN_BUNDLE.test(path),
  confirm(component) {
    if (!startsWith(component, ...MACH_O, '\xca\xfe\xba\xbe')) return undefined;
    return { ...DEBUG_SYMBOLS, locations: [{ path: component.path.replace(IN_BUNDLE, '') }] };
  },
};

/** Programs and libraries are named "core" too. Both ELF and Mach-O give a dump the file type 4. */
function isCore(component: Component): boolean {
  const head = component.slice(0, 18);
  if (head.length < 18) return false;
  if (startsWith(component, ELF)) return (head[5] === 2 ? head.readUInt16BE(16) : head.readUInt16LE(16)) === 4;
  return startsWith(component, ...MACH_O) && head.readUInt32LE(12) === 4;
}

const DUMP_MAGICS = ['MDMP\x93\xa7', 'PAGEDU', 'JAVA PROFILE 1.', '{"snapshot":{"meta":'];

export const memoryDump: Check = {
  suspects: ({ name, tags }) =>
    /\.(?:core|m?dmp|hprof|heapsnapshot)$/.test(name) ||
    (tags.includes('executable') && /^(?:vg)?core(?:dump)?(?:$|[.-])/.test(name)),
  confirm: (component) => (isCore(component) || startsWith(component, ...DUMP_MAGICS) ? MEMORY_DUMP : undefined),
};
