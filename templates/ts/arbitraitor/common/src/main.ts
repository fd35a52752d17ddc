#!/usr/bin/env node
// The manifest pins this file alone, and not what it imports.
import { servePlugin } from 'outrigger/arbitraitor';
import { plugin } from './plugin.js';

servePlugin(plugin);
