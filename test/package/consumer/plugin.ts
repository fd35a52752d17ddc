import { serve } from 'outrigger/plugin';
import { doubler } from './contract.js';

serve(doubler, { double: ({ n }) => 2 * n });
